import { createLocalAudioTrack, type LocalAudioTrack, MediaDeviceFailure, Room, RoomEvent } from "livekit-client";
import { api, data, queries, type Schemas } from "../api";
import { connectionTrouble } from "../areas/playground/troubles";

// As in voice_agent/conversation/transfer_room.py and invitation.py.
const READY = "voice_agent.transfer.ready";
const ANSWERED = "voice_agent.transfer.answered";
const ENDED = "voice_agent.ended";
const PROBLEM = "voice_agent.problem";
// A call's ticket lasts 20 seconds.
const WORKER_MS = 25_000;
const NO_WORKER = "Nothing was dialled, since no worker took the call. None runs, or all are full.";

export interface CallBackState {
  phase: "microphone" | "connecting" | "ringing" | "talking" | "over";
  from?: string;
  /** Of a line with no telephone behind it. */
  local?: boolean;
  quietHours?: boolean;
  answeredAt?: number;
  ended?: Schemas["SessionEndReason"];
  muted?: boolean;
  problem?: string;
}

/** This tab's part in calling someone back. Leaving its room hangs up. */
export class CallBack {
  private state: CallBackState = { phase: "microphone" };
  private readonly room = new Room();
  private readonly speakers: HTMLElement[] = [];
  private microphone?: LocalAudioTrack;
  private timer?: number;

  constructor(private readonly onChange: (state: CallBackState) => void) {
    const lost = () => this.leave("The connection to the call was lost.");
    this.room
      .on(RoomEvent.ParticipantConnected, () => this.look())
      .on(RoomEvent.ParticipantAttributesChanged, () => this.look())
      .on(RoomEvent.TrackSubscribed, (track, _, who) => {
        if (who.isAgent) this.speakers.push(document.body.appendChild(track.attach()));
      })
      .on(RoomEvent.ParticipantDisconnected, (who) => who.isAgent && lost())
      .on(RoomEvent.Disconnected, () => this.state.phase !== "connecting" && lost());
  }

  /** The microphone comes first, so that nobody is rung by a person who cannot speak. */
  async start(item_id: string) {
    try {
      this.microphone = await createLocalAudioTrack().catch((error) => Promise.reject(new Error(noMicrophone(error))));
      // The browser's question can be answered after the call was given up.
      if (this.over) return this.leave();
      this.change({ phase: "connecting" });
      const placed = await data(api.POST("/api/inbox/{item_id}/call", { params: { path: { item_id } } }));
      void queries.invalidateQueries();
      if (this.over) return;
      this.change({ from: placed.line_number, local: placed.local, quietHours: placed.quiet_hours });
      const { url, token } = placed.entrance;
      await this.room.connect(url, token).catch(() => Promise.reject(new Error(connectionTrouble(url))));
      this.timer = window.setTimeout(() => this.state.phase === "connecting" && this.leave(NO_WORKER), WORKER_MS);
      await this.room.localParticipant.publishTrack(this.microphone);
      this.look();
    } catch (error) {
      const { message, remedy } = error as Error & { remedy?: string };
      this.leave(`${message} ${remedy ?? ""}`);
    }
  }

  async mute(muted: boolean) {
    await (muted ? this.microphone?.mute() : this.microphone?.unmute());
    this.change({ muted });
  }

  leave(problem?: string) {
    this.change({ phase: "over", problem });
    clearTimeout(this.timer);
    this.microphone?.stop();
    for (const speaker of this.speakers) speaker.remove();
    void this.room.disconnect();
  }

  private get over(): boolean {
    return this.state.phase === "over";
  }

  private look() {
    const told = [...this.room.remoteParticipants.values()].find((who) => who.isAgent)?.attributes ?? {};
    if (told[READY] && this.state.phase === "connecting") this.change({ phase: "ringing" });
    if (told[ANSWERED] && !this.state.answeredAt) this.change({ phase: "talking", answeredAt: Date.now() });
    if (!told[ENDED]) return;
    this.change({ ended: told[ENDED] as Schemas["SessionEndReason"] });
    this.leave(told[PROBLEM]);
  }

  private change(changes: Partial<CallBackState>) {
    if (this.over) return;
    this.state = { ...this.state, ...changes };
    this.onChange(this.state);
  }
}

function noMicrophone(error: unknown): string {
  const nothing = "Nothing was dialled.";
  if (!window.isSecureContext) return `Browsers give the microphone only to pages on HTTPS or localhost. ${nothing}`;
  switch (MediaDeviceFailure.getFailure(error)) {
    case MediaDeviceFailure.PermissionDenied:
      return `The microphone is blocked. ${nothing} Allow it in the browser's address bar, and try again.`;
    case MediaDeviceFailure.NotFound:
      return `No microphone was found. ${nothing}`;
    default:
      return `The microphone could not be opened. Another program may be using it. ${nothing}`;
  }
}
