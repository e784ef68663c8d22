import { Page } from "../../kit";

export default function Tools() {
  return <Page title="Tools">{null}</Page>;
}
