import { MonitorSmartphone } from "lucide-react";
import { api, useAction } from "../api";
import { Button, type ButtonProps, Copyable, Dialog, Done, Failure } from "../kit";

/** Whoever is signed in lets themselves in on another device. */
export function AnotherDevice(button: ButtonProps) {
  const make = useAction(() => api.POST("/api/me/sign-in-link"));
  return (
    <>
      <Button
        quiet
        icon={MonitorSmartphone}
        label="Sign in on another device"
        busy={make.isPending}
        onClick={() => make.mutate()}
        {...button}
      />
      {(make.data || make.error) && (
        <Dialog title="Sign in on another device" onClose={make.reset}>
          <Failure error={make.error} />
          {make.data && (
            <>
              <p>Open this link there soon. It works once, and whoever opens it is signed in as you.</p>
              <Copyable label="Sign-in link" text={make.data.url} />
            </>
          )}
          <Done onClose={make.reset} />
        </Dialog>
      )}
    </>
  );
}
