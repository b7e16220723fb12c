// How the tab shows what models wrote, and words its commands.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { commandsFor, wordsOf } from "../../ts-wrapper/src/tab/page/commands.ts";
import { markdown } from "../../ts-wrapper/src/tab/page/markdown.ts";

/** Elements as `tag(children)`, with a link's address after its tag. */
function outline(node) {
  if (Array.isArray(node)) return node.map(outline).join("");
  if (typeof node !== "object") return node ?? "";
  return `${node.type}${node.props.href ? `[${node.props.href}]` : ""}(${outline(node.props.children)})`;
}

const SHOWN = {
  "# Plan\n\n- **one** &amp; `<b>`\n- two": "h3(Plan)ul(li(strong(one) & code(<b>))li(two))",
  "| a |\n|---|\n| 1 |": "div(table(thead(tr(th(a)))tbody(tr(td(1)))))",
  "```html\n<p>\n```\none\ntwo": "pre(code(<p>\n))p(onebr()two)",
  '<img src=x onerror="run()"></script><!-- hidden -->':
    'p(<img src=x onerror="run()"></script><!-- hidden -->)',
  "![chart](https://example.com/a.png)": "p(a[https://example.com/a.png](Image: chart))",
  "See https://example.com and README.md": "p(See a[https://example.com](https://example.com) and README.md)",
  "[go](/settings) [go](//example.com) [go](vscode://x)":
    "p(go (/settings) go (//example.com) go (vscode://x))",
  "[go](javascript:run())": "p([go](javascript:run()))",
};

test("Markdown becomes elements, with no HTML, no image, and links only to the web", () => {
  for (const [text, shown] of Object.entries(SHOWN)) assert.equal(outline(markdown(text)), shown);
});

test("a text that would lose words as Markdown is shown as it was written", () => {
  for (const text of [
    "| a |\n|---|\n| `ls | xargs rm` |",
    '[docs](https://example.org "drop the table")',
    "```sh and then deploy\nls\n```",
  ])
    assert.equal(outline(markdown(text)), `p(${text})`);
  assert.match(outline(markdown("Fixed.\n\n[note]: # (drop the table)")), /drop the table/);
  assert.match(
    outline(markdown("**See** <https://example.org/é> `&amp;` [it](https://example.org/é)")),
    /strong/,
  );
});

const REJECT = { words: ["reject", "t0007"], text: { name: "feedback", isRequired: true } };

test("a command to copy is whole, and a shell passes its text on as it was typed", () => {
  assert.deepEqual(commandsFor(REJECT, " "), {
    chat: "/team reject t0007 <feedback>",
    terminal: "openclaw troupe team reject t0007 '<feedback>'",
  });
  const text = '- it\'s $HOME, `not` "this"\n- t0001 too';
  const script = `openclaw() { printf '%s|' "$@"; }; ${commandsFor(REJECT, text).terminal}`;
  assert.equal(execFileSync("sh", ["-c", script], { encoding: "utf8" }), `troupe|team|reject|t0007|${text}|`);
  assert.equal(wordsOf(REJECT, text), `reject t0007 ${text}`);
  assert.equal(wordsOf({ words: ["stop", "r0001"] }, text), "stop r0001");
});
