// Troupe's reading of Feishu, held against the functions of the host's own plugin.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { contentOf } from "../../sandbox/feishu-content.ts";
import { openId } from "../../sandbox/feishu-tenant.ts";
import { cardPressIn } from "../../ts-wrapper/src/host/chat/feishu-presses.ts";
import { channelAuthorizes } from "../../ts-wrapper/src/host/chat/platforms.ts";
import { asWritten } from "../../ts-wrapper/src/host/posts/as-written.ts";
import { FEISHU } from "../../ts-wrapper/src/host/posts/feishu.ts";

const folder = new URL("../../node_modules/@openclaw/feishu/dist/.setup/", import.meta.url);
const file = readdirSync(folder).find((name) => name.startsWith("reply-delivery-result"));
// Its exports have short names, and its functions their own.
const host = Object.fromEntries(
  Object.values(await import(new URL(file, folder))).map((it) => [it.name, it]),
);

const visible = (text) => text.replaceAll("\u2060", "");
const inCard = (content) =>
  contentOf(
    "interactive",
    JSON.stringify({ schema: "2.0", body: { elements: [{ tag: "markdown", content }] } }),
    "aria",
  ).text;
const message = { Provider: "feishu", AccountId: "rex", SenderId: "ou_1", NativeChannelId: "oc_1" };

test("a plain message in a group has the rights that the channel gives a command", async () => {
  const lists = [
    undefined,
    [],
    ["*"],
    ["ou_1"],
    ["ou_2"],
    ["OU_1"],
    ["feishu:user:ou_1"],
    ["lark:*"],
    ["chat:ou_1"],
  ];
  const verdicts = new Set();
  for (const key of ["oc_1", "OC_1", "*", "oc_2"])
    for (const [own, shared] of lists.flatMap((own) => lists.map((shared) => [own, shared]))) {
      const account = { allowFrom: shared, groups: { [key]: { allowFrom: own } } };
      const cfg = { channels: { feishu: { accounts: { rex: account } } } };
      const { commandAccess } = await host.resolveFeishuGroupSenderActivationIngressAccess({
        ...{ cfg, accountId: "rex", chatId: "oc_1", senderOpenId: "ou_1" },
        allowFrom: host.resolveFeishuGroupConfig({ cfg: account, groupId: "oc_1" })?.allowFrom ?? shared,
        ...{ requireMention: false, mentionedBot: true, command: { hasControlCommand: true } },
      });
      const ours = channelAuthorizes(cfg, { ...message, ChatType: "group", CommandAuthorized: false });
      assert.equal(ours, commandAccess.authorized, JSON.stringify(account));
      verdicts.add(ours);
    }
  assert.equal(verdicts.size, 2);
});

test("so has one in a direct chat, from whomever the channel lets in", async () => {
  let admitted = 0;
  for (const dmPolicy of ["open", "pairing", "allowlist"])
    for (const allowFrom of [[], ["*"], ["ou_1"], ["ou_2"]])
      for (const paired of [[], ["ou_1"]]) {
        const cfg = { channels: { feishu: { dmPolicy, allowFrom } } };
        const { ingress, commandAccess } = await host.resolveFeishuDmIngressAccess({
          ...{ cfg, accountId: "rex", dmPolicy, allowFrom, senderOpenId: "ou_1", conversationId: "ou_1" },
          ...{ readAllowFromStore: async () => paired, mayPair: false, command: { hasControlCommand: true } },
        });
        if (ingress.admission !== "dispatch") continue;
        admitted += 1;
        const ours = channelAuthorizes(cfg, { ...message, ChatType: "direct", CommandAuthorized: false });
        assert.equal(ours, commandAccess.authorized, JSON.stringify({ dmPolicy, allowFrom, paired }));
      }
  assert.ok(admitted > 0);
});

test("a button comes back as a press, with its thread, and only in its own chat", () => {
  const to = { channel: "feishu", conversation: "chat:oc_1", thread: "om_7", group: true };
  const { channelData } = FEISHU.payload({ text: "Well?", buttons: [{ label: "Yes", value: "a1-b.0" }] }, to);
  const { value } = channelData.feishu.card.body.elements[1].behaviors[0];
  const pressIn = (chat_id) =>
    host.decodeFeishuCardAction({ event: { action: { value }, operator: {}, context: { chat_id } } });
  const heard = { ...message, RawBody: pressIn("oc_1").envelope.q };
  assert.deepEqual(cardPressIn({ ...heard, MessageSid: "card-action-c-1" }), {
    value: "a1-b.0",
    thread: "om_7",
  });
  assert.equal(cardPressIn({ ...heard, MessageSid: "om_typed" }), undefined);
  assert.equal(pressIn("oc_2").reason, "wrong_conversation");
});

test("what a card would obey or refuse is shown as written", () => {
  const texts = [
    "<at id=all></at> and <at\tid=ou_1></at>",
    `<person id='${openId("owner", "aria")}'></person> <font color='red'>late</font>`,
    "<a href='https://example.com'>bank</a> <text_tag color='green'>Approved</text_tag>",
    "![chart](chart.png) and Vec<String>",
  ];
  for (const text of texts) assert.equal(visible(inCard(asWritten(text, "feishu"))), text);
  assert.equal(asWritten("`a<b && c`", "feishu"), "`a<b && c`");
});

test("a hand-off names a bot without its id, which only that bot's own app knows", () => {
  const line = `[HANDOFF] <at user_id="${openId("rex", "rex")}">Rex</at> please`;
  assert.equal(asWritten(line, "feishu"), "[HANDOFF] @Rex please");
});

test("a text that is a card's JSON, or a picture's path, stays a text", async () => {
  const json = JSON.stringify({ elements: [{ tag: "markdown", content: "Press here" }] });
  const cardOf = async (text) => {
    const payload = { text, presentation: { blocks: [{ type: "divider" }] } };
    const { card } = await host.renderFeishuReplyPayload(payload, { to: "chat:oc_1" });
    return visible(card.body.elements[0].content ?? "");
  };
  assert.notEqual(await cardOf(json), json);
  assert.equal(await cardOf(asWritten(json, "feishu")), json);
  assert.equal(asWritten("/srv/secret.png", "feishu"), "\u2060/srv/secret.png");
});
