import type { ComponentProps } from "react";
import { Field } from "../../kit";

export function RegionField(input: ComponentProps<"input">) {
  return (
    <Field label="Country" hint="Two letters, such as US or DE, for numbers without a country code.">
      <input maxLength={2} placeholder="That of your lines" {...input} />
    </Field>
  );
}
