import { DisconnectReason, type Participant, Room, RoomEvent, type TextStreamReader, Track } from "livekit-client";
import { api, data } from "../../api";
import { Handset } from "./handset";
import { type Dialled, type Saved, save } from "./saved";
import { type Heard, KEYPAD } from "./timeline";
import { CONNECTION_LOST, connectionTrouble, microphoneTrouble, NO_AGENT, OTHER_TAB } from "./troubles";

// As in voice_agent/conversation/invitation.py and telephony/leg.py.
const SESSION = "voice_agent.session";
const BUSY = "voice_agent.busy";
const ENDED = "voice_agent.ended";
const PROBLEM = "voice_agent.problem";
const HANG_UP = "voice_agent.hang_up";
const TRANSFER = "simulated.transfer";
const KEYS = "0123456789*#";
// As in voice_agent/worker/phone/keypad.py: after one key, and after several.
const KEY_PAUSE_MS = 2000;
const GROUP_PAUSE_MS = 4000;

const LATE_MS = 10_000;
const GIVE_UP_MS = 75_000;

export interface VisitState {
  phase: "joining" | "live" | "over";
  /** Of the room, once there is one. */
  name?: string;
  heard: Heard[];
  /** Why it failed. */
  problem?: string;
  /** The agent should have come by now. */
  late?: boolean;
  microphoneTrouble?: string;
}

/** This browser's stay in one room, as the owner or, with `dialled`, as a caller. */
export class Visit {
  readonly id = performance.now();
  readonly room = new Room();
  handset?: Handset;
  state: VisitState = { phase: "joining", heard: [] };
  /** By the server's clock. What was stored before then was not heard by this page. */
  joinedAt = Number.POSITIVE_INFINITY;
  private kept?: Saved;
  private agent?: Participant;
  private greeted = false;
  private timers: number[] = [];
  private readonly watchers = new Set<() => void>();

  constructor(
    private readonly agentId: string,
    readonly dialled?: Dialled,
  ) {
    const keepMicrophone = () => this.keep({ microphone: this.room.localParticipant.isMicrophoneEnabled });
    this.room
      .on(RoomEvent.ParticipantConnected, (who) => this.lookAt(who))
      .on(RoomEvent.ParticipantAttributesChanged, (_, who) => this.lookAt(who))
      .on(RoomEvent.RoomMetadataChanged, () => this.endIfTurnedAway())
      .on(RoomEvent.LocalTrackPublished, keepMicrophone)
      .on(RoomEvent.TrackMuted, keepMicrophone)
      .on(RoomEvent.TrackUnmuted, keepMicrophone)
      .on(RoomEvent.ParticipantDisconnected, () => this.awaitAgent())
      .on(RoomEvent.Disconnected, (reason) => this.onDisconnected(reason));
    // Not `useTranscriptions`, which forgets all when the room closes, and throws if that cuts a sentence off.
    this.room.registerTextStreamHandler("lk.transcription", (reader, { identity }) => {
      this.read(reader, identity).catch(() => undefined);
    });
  }

  readonly watch = (watcher: () => void) => {
    this.watchers.add(watcher);
    return () => void this.watchers.delete(watcher);
  };

  get over(): boolean {
    return this.state.phase === "over";
  }

  now(): number {
    return Date.now() + (this.kept?.skew ?? 0);
  }

  /** To be called from a click, which is when a browser allows sound. */
  async begin(microphone: boolean) {
    const { dialled, agentId: agent_id } = this;
    this.handset = dialled && new Handset();
    try {
      const entrance = await data(
        dialled
          ? api.POST("/api/playground/calls", { body: { to: dialled.to, caller: dialled.caller } })
          : api.POST("/api/agents/{agent_id}/playground/rooms", { params: { path: { agent_id } } }),
      );
      await this.enter({ entrance, skew: Date.parse(entrance.issued_at) - Date.now(), microphone, dialled });
    } catch (error) {
      const { message, remedy } = error as Error & { remedy?: string };
      this.end(`${message} ${remedy ?? ""}`);
    }
  }

  /** After a reload. The owner's session has waited; a call ended when the page went. */
  async resume(kept: Saved) {
    const room_name = kept.entrance.room;
    this.change({ name: room_name });
    const record = await data(api.GET("/api/playground/rooms/{room_name}", { params: { path: { room_name } } })).catch(
      () => undefined,
    );
    if (record && !record.conversation.end_reason && !kept.dialled) await this.enter(kept);
    else this.end();
  }

  async hangUp() {
    if (this.over) return;
    const destinationIdentity = this.agent?.identity;
    this.change({ phase: "over" });
    // Without this, leaving looks like a reload, and the session waits.
    if (destinationIdentity && !this.dialled) {
      const request = { destinationIdentity, method: HANG_UP, payload: "", responseTimeout: 3000 };
      this.room.localParticipant.getTrackPublication(Track.Source.Microphone)?.track?.stop();
      await this.room.localParticipant.performRpc(request).catch(() => undefined);
    }
    this.end();
  }

  /** It waits for the agent. A phone line takes no text, so a caller's is spoken. */
  async type(text: string) {
    // A greeting that is cut off before its first sound can leave the agent's later speech out of step.
    while (!this.greeted && !this.over) await this.nextChange();
    if (this.over) throw new Error("The message was not sent, since the conversation is over.");
    if (this.handset) {
      const params = { path: { room_name: this.state.name ?? "" } };
      const body = { text };
      const wav = await data(
        api.POST("/api/playground/rooms/{room_name}/speak", { params, body, parseAs: "arrayBuffer" }),
      );
      await this.handset.play(wav);
    } else {
      const at = this.now();
      const { id } = await this.room.localParticipant.sendText(text, { topic: "lk.chat" });
      this.hear({ id, at, role: "user", text });
    }
  }

  async press(key: string) {
    const at = this.now();
    const last = this.state.heard.findLast((one) => one.keyedAt);
    const pause = last?.text.length === KEYPAD.length + 1 ? KEY_PAUSE_MS : GROUP_PAUSE_MS;
    const goesOn = last?.keyedAt && at - last.keyedAt < pause && !/[#*]/.test(last.text + key.replace("#", ""));
    const entry: Heard = goesOn ? last : { id: `keys ${at}`, at, role: "user", text: KEYPAD };
    const pressed = { ...entry, text: entry.text + key, keyedAt: at, concealed: true };
    this.hear(pressed);
    const isAlone = () => this.state.heard.some((one) => one.id === pressed.id && one.text === pressed.text);
    if (!goesOn) window.setTimeout(() => isAlone() && this.hear({ ...pressed, concealed: false }), KEY_PAUSE_MS);
    await this.room.localParticipant.publishDtmf(KEYS.indexOf(key), key).catch(() => undefined);
  }

  /** Shows what became of an attempt to switch the microphone. */
  async switching(attempt: () => Promise<unknown>) {
    try {
      await attempt();
      this.change({ microphoneTrouble: undefined });
    } catch (error) {
      this.change({ microphoneTrouble: microphoneTrouble(error) });
    }
  }

  private async enter(kept: Saved) {
    if (this.over) return;
    const { url, token, room: name } = kept.entrance;
    const { room, handset } = this;
    this.kept = kept;
    this.keep({ microphone: false });
    this.joinedAt = this.now();
    this.change({ name });
    try {
      if (handset) room.registerRpcMethod(TRANSFER, async () => "answered");
      await room.connect(url, token);
      // Without DTX, which would leave out the silence that tells the agent that a turn is over.
      if (handset)
        await room.localParticipant.publishTrack(handset.track, { source: Track.Source.Microphone, dtx: false });
    } catch {
      return this.end(this.over ? undefined : connectionTrouble(url));
    }
    this.endIfTurnedAway();
    if (this.over) return this.end();
    this.awaitAgent();
    for (const who of room.remoteParticipants.values()) this.lookAt(who);
    if (!kept.microphone) return;
    await this.switching(() => (handset ? handset.listen(true) : room.localParticipant.setMicrophoneEnabled(true)));
    if (this.over) this.end();
  }

  private async read(reader: TextStreamReader, speaker: string) {
    const { id, timestamp: at, attributes } = reader.info;
    const role = speaker === this.room.localParticipant.identity ? "user" : "agent";
    let text = "";
    for await (const more of reader) {
      text += more;
      this.hear({ id: attributes?.["lk.segment_id"] ?? id, at, role, text });
    }
  }

  /** New words, or a later form of those that have the same id. */
  private hear(latest: Heard) {
    const all = new Map(this.state.heard.map((one) => [one.id, one]));
    all.set(latest.id, { ...latest, at: all.get(latest.id)?.at ?? latest.at });
    this.change({ heard: [...all.values()] });
  }

  private lookAt(who: Participant) {
    if (!who.isAgent || this.over) return;
    this.agent = who;
    const said = who.attributes;
    this.greeted ||= said["lk.agent.state"] === "speaking" || said[BUSY] === "false";
    if (said[PROBLEM]) this.change({ problem: said[PROBLEM] });
    if (said[ENDED]) this.end();
    else if (said[SESSION]) this.change({ phase: "live", late: false });
  }

  /** As voice_agent/conversation/unserved.py tells it. */
  private endIfTurnedAway() {
    const said: { problem?: string; ended?: string } = JSON.parse(this.room.metadata || "{}");
    if (said.ended && !this.over) this.end(said.problem);
  }

  /** At the start, and when it has left without a word, as it also seems to while this browser reconnects. */
  private awaitAgent() {
    if (this.state.problem) return this.end();
    const ifAway = (act: () => void) => () => this.room.remoteParticipants.size === 0 && !this.over && act();
    const gone = () => this.end(this.agent ? "The agent left in mid-conversation. See the worker's log." : NO_AGENT);
    this.timers.forEach(clearTimeout);
    this.timers = [
      window.setTimeout(
        ifAway(() => (this.agent ? gone() : this.change({ late: true }))),
        LATE_MS,
      ),
      window.setTimeout(ifAway(gone), GIVE_UP_MS),
    ];
  }

  private onDisconnected(reason?: DisconnectReason) {
    const { CLIENT_INITIATED, ROOM_DELETED, ROOM_CLOSED, PARTICIPANT_REMOVED, DUPLICATE_IDENTITY } = DisconnectReason;
    if (this.over) return;
    if (reason === DUPLICATE_IDENTITY) this.end(OTHER_TAB);
    else if (reason && [CLIENT_INITIATED, ROOM_DELETED, ROOM_CLOSED, PARTICIPANT_REMOVED].includes(reason)) this.end();
    else this.end(this.agent || !this.kept ? CONNECTION_LOST : connectionTrouble(this.kept.entrance.url));
  }

  private end(problem?: string) {
    this.change({ phase: "over", late: false, problem: this.state.problem ?? problem });
    this.timers.forEach(clearTimeout);
    this.handset?.close();
    void this.room.disconnect();
  }

  private keep(changes: Partial<Saved>) {
    if (this.kept && !this.over) save(this.agentId, { ...this.kept, ...changes });
  }

  private change(changes: Partial<VisitState>) {
    this.state = { ...this.state, ...changes };
    for (const watcher of [...this.watchers]) watcher();
  }

  private nextChange() {
    return new Promise<void>((changed) => {
      const stop = this.watch(() => {
        stop();
        changed();
      });
    });
  }
}
