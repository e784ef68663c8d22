import { type RemoteAudioTrack, type RemoteParticipant, Room, RoomEvent, RpcError } from "livekit-client";
import { type Answer, data, type Schemas } from "../api";
import { connectionTrouble } from "../areas/playground/troubles";

// As in voice_agent/conversation/transfer_room.py.
const PREFIX = "voice_agent.transfer.";
const READY_MS = 15_000;
const NO_MICROPHONE =
  "The microphone could not be opened. Allow it in the address bar, on HTTPS or localhost, and try again.";

export interface JoinedState {
  /** `waiting` while it rings or is listened to, and `connecting` while the caller is told. */
  phase: "joining" | "waiting" | "connecting" | "talking" | "over";
  /** What the caller said of themselves. */
  briefing?: { name: string; reason: string };
  outcome?: Schemas["Transfer"]["outcome"];
  muted?: boolean;
  problem?: string;
}

/** This tab's stay in a second room of a call. */
export class JoinedCall {
  state: JoinedState = { phase: "joining" };
  private readonly room = new Room();
  private readonly tracks: RemoteAudioTrack[] = [];
  private job?: RemoteParticipant;
  private audible: boolean;
  private timer?: number;

  constructor(
    private readonly rings: boolean,
    private readonly onChange: (state: JoinedState) => void,
  ) {
    this.audible = !rings;
    this.room
      .on(RoomEvent.ParticipantConnected, () => void this.look())
      .on(RoomEvent.ParticipantAttributesChanged, () => void this.look())
      .on(RoomEvent.TrackSubscribed, (track, _, who) => who.isAgent && this.play(track as RemoteAudioTrack))
      .on(RoomEvent.ParticipantDisconnected, (who) => who === this.job && this.leave())
      .on(RoomEvent.Disconnected, () => this.job && this.leave());
  }

  get agentSpeaks(): boolean {
    return this.job?.isSpeaking ?? false;
  }

  async enter(asked: Answer<Schemas["BrowserEntrance"]>) {
    try {
      const { url, token } = await data(asked);
      if (this.over) return;
      await this.room.connect(url, token).catch(() => Promise.reject(new Error(connectionTrouble(url))));
    } catch (error) {
      const { message, remedy } = error as Error & { remedy?: string };
      return this.leave(`${message} ${remedy ?? ""}`);
    }
    this.timer = window.setTimeout(() => this.job || this.leave("The call did not let this tab in."), READY_MS);
    await this.look();
  }

  makeAudible() {
    this.audible = true;
    for (const track of this.tracks) track.setVolume(1);
    this.room.startAudio().catch(() => undefined);
  }

  /** The microphone comes first, so that nobody is put through to an owner who cannot speak. */
  async talk() {
    this.change({ phase: "connecting", problem: undefined });
    try {
      await this.room.localParticipant.setMicrophoneEnabled(true);
    } catch {
      return this.change({ phase: "waiting", problem: NO_MICROPHONE });
    }
    // The browser's question can be answered after the call is over.
    if (this.over) return this.leave();
    this.makeAudible();
    if ((await this.ask(this.rings ? "accept" : "take_over")) !== undefined) return;
    await this.room.localParticipant.setMicrophoneEnabled(false);
    this.change({ phase: "waiting" });
  }

  async decline() {
    await this.ask("decline");
    this.leave();
  }

  /** With no text, it only asks for time to type. */
  async reply(text: string) {
    if ((await this.ask("reply", text)) !== undefined && text) this.leave();
  }

  async mute(muted: boolean) {
    await this.room.localParticipant.setMicrophoneEnabled(!muted);
    this.change({ muted });
  }

  leave(problem?: string) {
    this.change({ phase: "over", problem });
    clearTimeout(this.timer);
    for (const { track } of this.room.localParticipant.trackPublications.values()) track?.stop();
    for (const track of this.tracks) for (const element of track.detach()) element.remove();
    void this.room.disconnect();
  }

  private get over(): boolean {
    return this.state.phase === "over";
  }

  private play(track: RemoteAudioTrack) {
    this.tracks.push(track);
    track.setVolume(this.audible ? 1 : 0);
    const element = document.body.appendChild(track.attach());
    element.volume = this.audible ? 1 : 0;
  }

  private async look() {
    const job = [...this.room.remoteParticipants.values()].find((who) => who.isAgent);
    const outcome = job?.attributes[`${PREFIX}outcome`] as JoinedState["outcome"];
    if (outcome) this.change({ outcome });
    if (outcome === "accepted" && this.state.phase === "connecting") this.change({ phase: "talking" });
    if (this.job || !job?.attributes[`${PREFIX}ready`] || this.room.state !== "connected") return;
    this.job = job;
    const briefing = this.rings ? await this.ask("briefing") : undefined;
    this.change({ phase: "waiting", briefing: briefing && JSON.parse(briefing) });
  }

  /** Undefined if it failed, which is then shown. */
  private async ask(method: string, payload = ""): Promise<string | undefined> {
    try {
      const request = { destinationIdentity: this.job?.identity ?? "", method: PREFIX + method, payload };
      return await this.room.localParticipant.performRpc(request);
    } catch (error) {
      this.change({ problem: error instanceof RpcError ? error.message : "The call could not be reached." });
    }
  }

  private change(changes: Partial<JoinedState>) {
    if (this.over) return;
    this.state = { ...this.state, ...changes };
    this.onChange(this.state);
  }
}
