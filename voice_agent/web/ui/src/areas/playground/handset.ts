import { createLocalAudioTrack, type LocalAudioTrack, TrackEvent } from "livekit-client";

/** What a caller sends: the microphone and typed sentences, mixed into the one track that a phone line has. */
export class Handset {
  microphone?: LocalAudioTrack;
  private readonly context = new AudioContext();
  private readonly mix = this.context.createMediaStreamDestination();
  private source?: MediaStreamAudioSourceNode;

  constructor() {
    // With no source the track sends nothing, and the agent would never hear the pause that ends a sentence.
    const silence = new ConstantSourceNode(this.context, { offset: 0 });
    silence.connect(this.mix);
    silence.start();
    this.mix.channelCount = 1;
  }

  get track(): MediaStreamTrack {
    return this.mix.stream.getAudioTracks()[0] as MediaStreamTrack;
  }

  get listens(): boolean {
    return this.microphone?.isMuted === false;
  }

  async listen(on: boolean) {
    if (this.microphone) {
      await (on ? this.microphone.unmute() : this.microphone.mute());
      return;
    }
    const microphone = await createLocalAudioTrack();
    // The browser's question can be answered after the call is over.
    if (this.context.state === "closed" || this.microphone) return microphone.stop();
    const plugIn = () => {
      this.source?.disconnect();
      this.source = this.context.createMediaStreamSource(new MediaStream([microphone.mediaStreamTrack]));
      this.source.connect(this.mix);
    };
    this.microphone = microphone.on(TrackEvent.Restarted, plugIn);
    plugIn();
  }

  async play(wav: ArrayBuffer) {
    const buffer = await this.context.decodeAudioData(wav);
    if (this.context.state === "closed") return;
    await this.context.resume();
    const speech = new AudioBufferSourceNode(this.context, { buffer });
    speech.connect(this.mix);
    speech.start();
    // Not its `ended` event, which never comes if the call ends first.
    await new Promise((done) => setTimeout(done, buffer.duration * 1000));
  }

  close() {
    this.microphone?.stop();
    if (this.context.state !== "closed") void this.context.close();
  }
}
