// Opens the chat page over a scripted server, and presses its buttons.
import { act, fireEvent, screen } from "@testing-library/react";
import { onTestFinished } from "vitest";
import { mountPage } from "../src/page/page";
import { elapse, Server } from "./server";

export const settle = (action?: () => unknown) =>
  act(async () => {
    action?.();
    await elapse();
  });

export const press = (name: string) => settle(() => fireEvent.click(screen.getByRole("button", { name })));

export async function visit(server = new Server(), hash = "#key=pk&agent=research") {
  history.replaceState(null, "", hash);
  const container = document.body.appendChild(document.createElement("main"));
  await settle(() => {
    const unmount = mountPage(container);
    onTestFinished(() => {
      act(unmount);
      container.remove();
    });
  });
  return server;
}

export async function visitAgain() {
  localStorage.setItem("planloom:pk:research", JSON.stringify({ id: "old", token: "old-token" }));
  return visit();
}
