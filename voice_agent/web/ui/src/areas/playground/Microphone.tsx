import { useMediaDeviceSelect, useTrackToggle } from "@livekit/components-react";
import { type LocalAudioTrack, Track } from "livekit-client";
import { Mic, MicOff } from "lucide-react";
import { Button } from "../../kit";
import type { Visit } from "./visit";

export function Microphone({ visit }: { visit: Visit }) {
  const { handset, room } = visit;
  const published = useTrackToggle({ source: Track.Source.Microphone });
  const on = handset ? handset.listens : published.enabled;
  const toggle = () => (handset ? handset.listen(!on) : room.localParticipant.setMicrophoneEnabled(!on));
  return (
    <>
      {on && <Devices visit={visit} track={handset?.microphone} />}
      <Button icon={on ? Mic : MicOff} label={on ? "Mute" : undefined} onClick={() => visit.switching(toggle)}>
        {!on && "Turn on microphone"}
      </Button>
    </>
  );
}

function Devices({ visit, track }: { visit: Visit; track?: LocalAudioTrack }) {
  const { devices, activeDeviceId, setActiveMediaDevice } = useMediaDeviceSelect({ kind: "audioinput", track });
  if (devices.length < 2) return null;
  return (
    <select
      className="playground-devices clip"
      aria-label="Microphone"
      value={activeDeviceId}
      onChange={({ target }) => visit.switching(() => setActiveMediaDevice(target.value))}
    >
      {devices.map(({ deviceId, label }) => (
        <option key={deviceId} value={deviceId}>
          {deviceId === "default" ? "Default microphone" : label}
        </option>
      ))}
    </select>
  );
}
