import { api } from "../../api";
import { Card, EditForm, Field, Note, TimeZoneInput, WithCode } from "../../kit";
import { useRecordEdits } from "../../shared/recordForms";
import { useConsole } from "../../shell/context";
import { Export } from "./Export";

export function Account() {
  const { account } = useConsole().me;
  const { name, time_zone, phone_number } = account;
  const edits = useRecordEdits(account, { name, time_zone, phone_number }, (typed, seen) =>
    api.PATCH("/api/account", { body: { ...typed, seen } }),
  );
  const { bind, save } = edits;
  return (
    <div className="with-aside">
      <Card title="Account">
        <EditForm edits={edits}>
          <Field label="Name">
            <input required maxLength={80} {...bind("name")} />
          </Field>
          <Field
            label="Time zone"
            hint="For the times shown here, quiet hours and new schedules. A city's name will do."
          >
            <TimeZoneInput required {...bind("time_zone")} />
          </Field>
          <Field label="Phone number" hint="Your own, with its country code. A call to you rings here.">
            <input type="tel" placeholder="+12025550100" {...bind("phone_number")} />
          </Field>
          {save.data?.remarks.map((remark) => (
            <Note key={remark} tone="warn">
              <WithCode text={remark} />
            </Note>
          ))}
        </EditForm>
      </Card>
      <Export />
    </div>
  );
}
