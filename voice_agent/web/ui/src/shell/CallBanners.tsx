import { lazy, Suspense, useEffect, useState } from "react";
import { type Ringing, useRinging } from "./ringing";

// It brings LiveKit's client, which most visits never need.
const CallBanner = lazy(() => import("./CallBanner"));

export interface Listened {
  sessionId: string;
  party: string;
}

interface CallBannersProps {
  accountId: string;
  listened?: Listened;
  onListened: () => void;
}

/** They stand over every page, so a call goes on while the owner looks something up. */
export function CallBanners({ accountId, listened, onListened }: CallBannersProps) {
  const ringing = useRinging(accountId);
  // One that was taken no longer rings, and is still shown.
  const [shown, setShown] = useState<Ringing[]>([]);
  const [closed, setClosed] = useState<string[]>([]);
  useEffect(() => {
    setShown((before) => [...before, ...ringing.filter((one) => !before.some(({ id }) => id === one.id))]);
  }, [ringing]);
  return (
    <div className="call-banners">
      <Suspense>
        {shown
          .filter(({ id }) => !closed.includes(id))
          .map((call) => (
            <CallBanner
              key={call.id}
              call={call}
              rings={ringing.some(({ id }) => id === call.id)}
              onClose={() => setClosed((before) => [...before, call.id])}
            />
          ))}
        {listened && <CallBanner key={listened.sessionId} listened={listened} onClose={onListened} />}
      </Suspense>
    </div>
  );
}
