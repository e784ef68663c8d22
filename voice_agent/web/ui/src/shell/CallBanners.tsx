import { lazy, Suspense, useEffect, useState } from "react";
import { useConsole, useIsOwner } from "./context";
import { type Ringing, useRinging } from "./ringing";

// They bring LiveKit's client, which most visits never need.
const CallBackBanner = lazy(() => import("./CallBackBanner"));
const CallBanner = lazy(() => import("./CallBanner"));

export interface Listened {
  sessionId: string;
  party: string;
}

export interface CalledBack {
  itemId: string;
  party: string;
  number: string;
  /** It tells one try from the next. */
  at: number;
  over?: boolean;
}

interface CallBannersProps {
  listened?: Listened;
  onListened: () => void;
  called?: CalledBack;
  onCalled: (called?: CalledBack) => void;
}

/** They stand over every page, so a call goes on while one looks something up. */
export function CallBanners({ listened, onListened, called, onCalled }: CallBannersProps) {
  const isOwner = useIsOwner();
  return (
    <div className="call-banners">
      <Suspense>
        {isOwner && <RingingBanners />}
        {listened && <CallBanner key={listened.sessionId} listened={listened} onClose={onListened} />}
      </Suspense>
      <Suspense>
        {called && (
          <CallBackBanner
            key={called.at}
            called={called}
            onOver={() => onCalled({ ...called, over: true })}
            onClose={() => onCalled(undefined)}
          />
        )}
      </Suspense>
    </div>
  );
}

function RingingBanners() {
  const ringing = useRinging(useConsole().me.account.id);
  // One that was taken no longer rings, and is still shown.
  const [shown, setShown] = useState<Ringing[]>([]);
  const [closed, setClosed] = useState<string[]>([]);
  useEffect(() => {
    setShown((before) => [...before, ...ringing.filter((one) => !before.some(({ id }) => id === one.id))]);
  }, [ringing]);
  return shown
    .filter(({ id }) => !closed.includes(id))
    .map((call) => (
      <CallBanner
        key={call.id}
        call={call}
        rings={ringing.some(({ id }) => id === call.id)}
        onClose={() => setClosed((before) => [...before, call.id])}
      />
    ));
}
