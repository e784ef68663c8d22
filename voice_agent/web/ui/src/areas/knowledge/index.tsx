import { Page } from "../../kit";

export default function Knowledge() {
  return <Page title="Knowledge">{null}</Page>;
}
