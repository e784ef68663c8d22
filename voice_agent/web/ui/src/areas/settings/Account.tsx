import { useId, useState } from "react";
import { api, useAction } from "../../api";
import { Button, Card, Failure, Field, Note, WithCode } from "../../kit";
import { useConsole } from "../../shell/context";
import { Export } from "./Export";

type Part = "name" | "time_zone" | "phone_number";

export function Account() {
  const { account } = useConsole().me;
  const [typed, setTyped] = useState<Partial<Record<Part, string>>>({});
  const save = useAction(() => api.PATCH("/api/account", { body: typed }));
  const changed = Object.keys(typed).length > 0;
  const zones = useId();
  const bind = (part: Part) => ({
    value: typed[part] ?? account[part] ?? "",
    readOnly: save.isPending,
    onChange: (event: { target: { value: string } }) => setTyped({ ...typed, [part]: event.target.value }),
  });
  return (
    <div className="with-aside">
      <Card title="Account">
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            save.mutate(undefined, { onSuccess: () => setTyped({}) });
          }}
        >
          <Field label="Name">
            <input required maxLength={80} {...bind("name")} />
          </Field>
          <Field
            label="Time zone"
            hint="For the times shown here, quiet hours and new schedules. A city's name will do."
          >
            <input required list={zones} {...bind("time_zone")} />
          </Field>
          <datalist id={zones}>
            {Intl.supportedValuesOf("timeZone").map((zone) => (
              <option key={zone} value={zone} />
            ))}
          </datalist>
          <Field label="Phone number" hint="Your own, with its country code. A call to you rings here.">
            <input type="tel" placeholder="+12025550100" {...bind("phone_number")} />
          </Field>
          <Failure error={save.error} />
          {save.data?.remarks.map((remark) => (
            <Note key={remark} tone="warn">
              <WithCode text={remark} />
            </Note>
          ))}
          <div className="row end">
            <span className="muted small" role="status">
              {save.isSuccess && !changed && "Saved"}
            </span>
            <Button type="submit" primary disabled={!changed} busy={save.isPending}>
              Save
            </Button>
          </div>
        </form>
      </Card>
      <Export />
    </div>
  );
}
