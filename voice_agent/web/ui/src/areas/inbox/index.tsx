import { Route, Routes, useParams } from "react-router";
import { Page } from "../../kit";
import { ItemList } from "./ItemList";
import { OpenItem } from "./OpenItem";
import "./inbox.css";

export default function Inbox() {
  return (
    <Routes>
      <Route path=":itemId?" element={<Panes />} />
    </Routes>
  );
}

function Panes() {
  const { itemId } = useParams();
  return (
    <Page title="Inbox">
      <div className="inbox" data-open={!!itemId}>
        <ItemList />
        {itemId && <OpenItem key={itemId} itemId={itemId} />}
      </div>
    </Page>
  );
}
