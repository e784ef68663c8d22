import { useNavigate } from "react-router";
import { api } from "../../../api";
import { Field, FormDialog, Select } from "../../../kit";
import { useRecordForm, useSave } from "../../../shared/recordForms";
import { useAgentPath } from "../../../shell/context";
import { AUDIENCES } from "../audience";
import { changed } from "../forms";
import { SCOPES, type Skill, STATUSES, skillLink } from "./names";

function fieldsOf(skill?: Skill) {
  return {
    name: skill?.name ?? "",
    slug: skill?.slug ?? "",
    category: skill?.category ?? "",
    description: skill?.description ?? "",
    body: skill?.body ?? "",
    status: skill?.status ?? "active",
    audience: skill?.audience ?? "owner",
    scope: skill?.scope ?? "account",
  };
}

/** `skill` is as it was when the form was opened, so that a later change is noticed. */
export function SkillForm({ skill, onClose }: { skill?: Skill; onClose: () => void }) {
  const path = useAgentPath();
  const navigate = useNavigate();
  const form = useRecordForm(skill, fieldsOf);
  const { values, set, bind, first } = form;
  const save = useSave(
    form,
    (seen) =>
      seen?.updated_at
        ? api.PATCH("/api/agents/{agent_id}/skills/{skill_slug}", {
            params: { path: { ...path, skill_slug: seen.slug } },
            body: { ...changed(first, values), updated_at: seen.updated_at, seen },
          })
        : api.POST("/api/agents/{agent_id}/skills", {
            params: { path },
            body: { ...values, slug: values.slug || null },
          }),
    (saved) => {
      onClose();
      navigate(skillLink(saved.slug), { replace: !!skill });
    },
  );
  return (
    <FormDialog
      wide
      title={skill ? "Edit skill" : "Write a skill"}
      submit="Save"
      action={save}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <div className="columns">
        <Field label="Name">
          <input required {...bind("name")} />
        </Field>
        <Field label="Slug">
          <input required={!!skill} placeholder="From the name" {...bind("slug")} />
        </Field>
        <Field label="Category">
          <input placeholder="Optional" {...bind("category")} />
        </Field>
      </div>
      <Field label="Description" hint="What it does and when to use it. The agent chooses by this.">
        <textarea required rows={2} {...bind("description")} />
      </Field>
      <Field label="Instructions">
        <textarea required rows={12} className="mono" {...bind("body")} />
      </Field>
      <div className="columns">
        <Field label="Status">
          <Select value={values.status} options={STATUSES} onChange={(status) => set({ status })} />
        </Field>
        <Field label="Used with">
          <Select value={values.audience} options={AUDIENCES} onChange={(audience) => set({ audience })} />
        </Field>
        <Field label="Scope">
          <Select value={values.scope} options={SCOPES} onChange={(scope) => set({ scope })} />
        </Field>
      </div>
    </FormDialog>
  );
}
