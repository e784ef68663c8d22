import { Page } from "../../kit";

export default function Operations() {
  return <Page title="Operations">{null}</Page>;
}
