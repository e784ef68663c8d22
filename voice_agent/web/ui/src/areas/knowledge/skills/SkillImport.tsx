import { Link } from "react-router";
import { api, useAction } from "../../../api";
import { Dialog, Field, FormDialog, Note, Select, Switch, type Uploaded, useForm, WithCode } from "../../../kit";
import { useAgentPath } from "../../../shell/context";
import { AUDIENCES, type Audience } from "../audience";
import { orAll } from "../forms";
import { SCOPES, type Skill, STATUSES, skillLink } from "./names";

const RESULTS = { created: "Imported", updated: "Updated", unchanged: "You already have", failed: "Not imported:" };

export function SkillImport({ file, onClose }: { file: Uploaded; onClose: () => void }) {
  const path = useAgentPath();
  const { values, set, bind } = useForm({
    slug: "",
    status: "" as Skill["status"] | "",
    // Never the file's: someone else may have written it.
    audience: "owner" as Audience,
    scope: "account" as Skill["scope"],
    replace: false,
  });
  const send = useAction(() =>
    api.POST("/api/agents/{agent_id}/skills/import", {
      params: { path },
      body: { ...values, file, slug: values.slug || null, status: values.status || null },
    }),
  );
  if (send.data) {
    const { result, slug, notes } = send.data;
    return (
      <Dialog title={`${RESULTS[result]} ${slug}`} onClose={onClose}>
        {notes.map((note) => (
          <Note key={note}>
            <WithCode text={note} />
          </Note>
        ))}
        <div className="row end">
          <Link className="button primary" to={skillLink(slug)}>
            Read it
          </Link>
        </div>
      </Dialog>
    );
  }
  return (
    <FormDialog
      title={`Import ${file.name}`}
      submit="Import"
      action={send}
      onSubmit={() => send.mutate()}
      onClose={onClose}
    >
      <p className="muted">The agent follows what a skill says. If you have not read this one, import it as a draft.</p>
      <div className="columns">
        <Field label="Slug">
          <input placeholder="As in the file" {...bind("slug")} />
        </Field>
        <Field label="Status">
          <Select
            value={values.status}
            options={orAll(values.replace ? "As it is now, if it exists" : "As in the file", STATUSES)}
            onChange={(status) => set({ status })}
          />
        </Field>
        <Field label="Used with">
          <Select value={values.audience} options={AUDIENCES} onChange={(audience) => set({ audience })} />
        </Field>
        <Field label="Scope">
          <Select value={values.scope} options={SCOPES} onChange={(scope) => set({ scope })} />
        </Field>
      </div>
      <Switch
        label="Replace"
        hint="Overwrite a skill of the same slug, and whom it is for."
        checked={values.replace}
        onChange={(replace) => set({ replace })}
      />
    </FormDialog>
  );
}
