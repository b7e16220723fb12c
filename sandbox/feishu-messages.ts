// What a bot may do with messages on the fake Feishu, within the limits that Feishu documents.
import type { Account, ChatFile, Place, Post } from "./chat.ts";
import { contentOf, type Card } from "./feishu-content.ts";
import { ApiError, memberOf, type Message, type Tenant } from "./feishu-tenant.ts";

export interface Draft {
  msg_type: string;
  content: string;
}

const MAX_TEXT_EDITS = 20;
/** For all the bots of one chat together, and for the edits of one card. */
const MAX_PER_SECOND = 5;
const MAX_UPLOAD_BYTES = { file: 30 * 2 ** 20, image: 10 * 2 ** 20 };

export class Messages {
  readonly #tenant: Tenant;
  readonly #recent = new Map<string, number[]>();
  /** Cards that are made first, then sent by their id and filled in. That is how the host streams a reply. */
  readonly #streams = new Map<string, { card: Card; message?: Message }>();

  constructor(tenant: Tenant) {
    this.#tenant = tenant;
  }

  create(app: Account, idType: string | null, id: string, draft: Draft): Message {
    if (idType === "chat_id") return this.#send(app, this.#tenant.chat(id, app), draft);
    const person = memberOf(id, app);
    if (!person) throw new ApiError(99992361, "open_id cross app");
    return this.#send(app, this.#tenant.direct(person, app), draft);
  }

  reply(app: Account, id: string, draft: Draft, isInThread = false): Message {
    const parent = this.#tenant.message(id, app);
    return this.#send(app, isInThread ? this.#tenant.threadOf(parent) : parent.place, draft, parent);
  }

  editText(app: Account, id: string, { msg_type, content }: Draft): void {
    const [message, post] = this.#own(app, id);
    if (!["text", "post"].includes(message.type))
      throw new ApiError(230054, "This operation is not supported for this message type.");
    if (post.earlier.length >= MAX_TEXT_EDITS)
      throw new ApiError(230072, "The message has reached the number of times it can be edited.");
    this.#replace(app, id, { msg_type, content });
  }

  patchCard(app: Account, id: string, content: string): void {
    const [message] = this.#own(app, id);
    const isShared = (json: string): boolean => (JSON.parse(json) as Card).config?.update_multi !== false;
    if (message.type !== "interactive" || !isShared(message.content) || !isShared(content))
      throw new ApiError(
        230001,
        "Your request contains an invalid request parameter, ext=NOT a shared card.",
      );
    this.#replace(app, id, { msg_type: "interactive", content });
  }

  recall(app: Account, id: string): void {
    this.#tenant.posts.delete(this.#own(app, id)[1]);
  }

  upload(app: Account, kind: "file" | "image", file: ChatFile): string {
    if (file.bytes.length === 0) throw new ApiError(234010, "File's size can't be 0.");
    if (file.bytes.length > MAX_UPLOAD_BYTES[kind])
      throw new ApiError(234006, "The file size exceed the max value.");
    const key = this.#tenant.newId(kind === "file" ? "file" : "img");
    this.#tenant.files.set(key, { ...file, owner: app });
    return key;
  }

  openStream(card: Card): string {
    const id = this.#tenant.newId("card");
    this.#streams.set(id, { card });
    return id;
  }

  fillStream(app: Account, id: string, text: string): void {
    const { card, message } = this.#streams.get(id) ?? {};
    if (!card || !message?.post) throw new ApiError(200740, "The card entity does not exist.");
    card.body = { elements: [{ tag: "markdown", content: text }] };
    message.content = JSON.stringify(card);
    this.#tenant.posts.edit(message.post, contentOf("interactive", message.content, app));
  }

  #send(app: Account, place: Place, { msg_type: type, content: given }: Draft, parent?: Message): Message {
    const keys = JSON.parse(given) as { file_key?: string; image_key?: string; data?: { card_id?: string } };
    const stream = this.#streams.get(keys.data?.card_id ?? "");
    const content = stream ? JSON.stringify(stream.card) : given;
    const files = this.#filesOf(app, keys.file_key ?? keys.image_key);
    const shown = contentOf(type, content, app);
    this.#pace(place.id, files[0]?.name ?? shown.text);
    const message = this.#tenant.add({ place, sender: app, type, content, parent });
    if (stream) stream.message = message;
    message.post = this.#tenant.posts.create({ id: message.id, account: app, place, files, ...shown });
    return message;
  }

  #replace(app: Account, id: string, { msg_type: type, content }: Draft): void {
    const [message, post] = this.#own(app, id);
    const shown = contentOf(type, content, app);
    this.#pace(id, shown.text);
    Object.assign(message, { type, content });
    this.#tenant.posts.edit(post, shown);
  }

  #filesOf(app: Account, key?: string): ChatFile[] {
    if (key === undefined) return [];
    const file = this.#tenant.files.get(key);
    if (file?.owner !== app) throw new ApiError(230017, "Bot is NOT the owner of the resource.");
    return [{ name: file.name, bytes: file.bytes }];
  }

  #own(app: Account, id: string): [Message, Post] {
    const message = this.#tenant.message(id, app);
    if (message.post?.account !== app) throw new ApiError(230012, "Bot is NOT the sender of the message.");
    return [message, message.post];
  }

  #pace(key: string, text: string): void {
    const now = performance.now();
    const recent = (this.#recent.get(key) ?? []).filter((time) => now - time < 1000);
    if (this.#tenant.posts.takeRefusal(text) || recent.length >= MAX_PER_SECOND)
      throw new ApiError(230020, "This operation triggers the frequency limit.");
    this.#recent.set(key, [...recent, now]);
  }
}
