import { Page } from "../../kit";

export default function Settings() {
  return <Page title="Settings">{null}</Page>;
}
