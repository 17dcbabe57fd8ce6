import { ContentHelpers, Direction, MatrixClient, Preset } from "matrix-js-sdk";

const logger = { trace() {}, debug() {}, info() {}, warn() {}, error() {}, getChild: () => logger };

/** Somebody with an account at a homeserver, who uses it through the library that Element is built on. */
export class MatrixUser {
  readonly client: MatrixClient;
  readonly id: string;

  private constructor(baseUrl: string, { user_id: userId, access_token: accessToken, device_id: deviceId }) {
    this.client = new MatrixClient({ baseUrl, userId, accessToken, deviceId, logger });
    this.id = userId;
  }

  static async register(baseUrl: string, name: string) {
    const username = `${name}-${crypto.randomUUID().slice(0, 8)}`;
    const request = { username, password: crypto.randomUUID(), auth: { type: "m.login.dummy" } };
    return new MatrixUser(baseUrl, await new MatrixClient({ baseUrl, logger }).registerRequest(request));
  }

  async createRoom(invite: string[], more = {}): Promise<string> {
    const room = { preset: Preset.PrivateChat, is_direct: true, invite, ...more };
    return (await this.client.createRoom(room)).room_id;
  }

  async write(roomId: string, text: string, more = {}): Promise<string> {
    return (await this.client.sendMessage(roomId, { ...ContentHelpers.makeTextMessage(text), ...more })).event_id;
  }

  react(roomId: string, event_id: string, key: string) {
    return this.client.sendEvent(roomId, "m.reaction", { "m.relates_to": { rel_type: "m.annotation", event_id, key } });
  }

  markRead(roomId: string, event, unthreaded = true) {
    const mapped = this.client.getEventMapper()({ ...event, room_id: roomId });
    return this.client.sendReceipt(mapped, "m.read", {}, unthreaded);
  }

  async download(address: string) {
    const url = this.client.mxcUrlToHttp(address, undefined, undefined, undefined, false, true, true);
    const response = await fetch(url, { headers: { authorization: `Bearer ${this.client.getAccessToken()}` } });
    return Buffer.from(await response.arrayBuffer());
  }

  /** All of a room's events that come from one user, oldest first. */
  async eventsFrom(sender: string, roomId: string) {
    const events = [];
    let from: string | null = null;
    do {
      const page = await this.client.createMessagesRequest(roomId, from, 500, Direction.Backward);
      events.push(...page.chunk);
      from = page.end;
    } while (from);
    return events.filter((event) => event.sender === sender).reverse();
  }

  /** That user's messages as an app shows them: each with its latest text, and with the user's own reactions. */
  async messagesFrom(sender: string, roomId: string) {
    const events = await this.eventsFrom(sender, roomId);
    const relationOf = ({ content }) => content["m.relates_to"] ?? {};
    const related = ({ event_id }, type) =>
      events.filter((event) => relationOf(event).event_id === event_id && relationOf(event).rel_type === type);
    return events
      .filter((event) => event.content.msgtype && relationOf(event).rel_type !== "m.replace")
      .map((event) => ({
        ...event,
        ...(related(event, "m.replace").at(-1)?.content["m.new_content"] ?? event.content),
        reactions: related(event, "m.annotation").map((reaction) => relationOf(reaction).key),
      }));
  }
}
