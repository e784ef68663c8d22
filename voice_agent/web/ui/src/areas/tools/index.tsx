import { Navigate, Route, Routes } from "react-router";
import { AuditLog } from "./AuditLog";
import { Callback } from "./Callback";
import { Grants } from "./Grants";
import { Server } from "./Server";
import { Servers } from "./Servers";
import { ToolRoutes } from "./ToolRoutes";
import "./tools.css";

export default function Tools() {
  return (
    <Routes>
      <Route path="servers" element={<Servers />} />
      <Route path="servers/:serverId" element={<Server />} />
      <Route path="callback/:serverId/:issuer" element={<Callback />} />
      <Route path="grants" element={<Grants />} />
      <Route path="routes" element={<ToolRoutes />} />
      <Route path="audit" element={<AuditLog />} />
      <Route path="*" element={<Navigate to="/tools/servers" replace />} />
    </Routes>
  );
}
