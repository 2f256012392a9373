// <planloom-chat>: keeps a client and a React root in step with the element's attributes.
import { createRoot, type Root } from "react-dom/client";
import { Chat } from "../chat/Chat";
import { Obstacle } from "../chat/Opening";
import type { ChatClient, GetToken } from "../client";
import { adviceOn, type Fault } from "./advice";
import { Launcher } from "./Launcher";
import { connect, faultIn, type Setup } from "./setup";
import css from "./widget.css?inline";
import { type Wording, wordingFor } from "./wording";

const RECONNECTING_ATTRIBUTES = ["agent", "client-key", "token-url"];

// A content security policy judges <style> and <link>, but not a sheet that a script has constructed.
const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

export class PlanloomChat extends HTMLElement {
  static observedAttributes = [...RECONNECTING_ATTRIBUTES, "launcher", "open", "lang"];

  readonly #container = document.createElement("div");
  #root?: Root;
  #client?: ChatClient;
  #fault?: Fault;
  #getToken?: GetToken;
  #strings?: Wording;
  #updating = false;
  /** Counts clients, so that a draft meant for one never shows in the next. */
  #dialled = 0;

  constructor() {
    super();
    const shadow = this.attachShadow({ mode: "open" });
    shadow.adoptedStyleSheets = [sheet];
    shadow.append(this.#container);
    // To the page, typing here seems to happen outside any field, and would set off its shortcuts.
    for (const type of ["keydown", "keypress", "keyup"]) {
      shadow.addEventListener(type, (event) => {
        if ((event as KeyboardEvent).key !== "Tab") event.stopPropagation();
      });
    }
  }

  /** There is none until the chat has been shown. */
  get client(): ChatClient | undefined {
    return this.#client;
  }

  get getToken(): GetToken | undefined {
    return this.#getToken;
  }

  set getToken(getToken: GetToken | undefined) {
    // A framework passes a new function at each render, which is no reason to connect again.
    if (Boolean(getToken) !== Boolean(this.#getToken)) this.#hangUp();
    this.#getToken = getToken;
    this.#schedule();
  }

  get strings(): Wording | undefined {
    return this.#strings;
  }

  set strings(strings: Wording | undefined) {
    this.#strings = strings;
    this.#schedule();
  }

  get open(): boolean {
    return this.hasAttribute("open");
  }

  set open(open: boolean) {
    this.toggleAttribute("open", Boolean(open));
  }

  connectedCallback(): void {
    // What the page set before this class had loaded would hide the accessors.
    for (const name of ["getToken", "strings", "open"] as const) {
      if (!Object.hasOwn(this, name)) continue;
      const value = this[name];
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    this.#schedule();
  }

  disconnectedCallback(): void {
    this.#schedule();
  }

  attributeChangedCallback(name: string, before: string | null, after: string | null): void {
    if (before !== after && RECONNECTING_ATTRIBUTES.includes(name)) this.#hangUp();
    this.#schedule();
  }

  /** Changes come in bursts, and an element that is only being moved keeps its connection. */
  #schedule(): void {
    if (this.#updating) return;
    this.#updating = true;
    queueMicrotask(() => {
      this.#updating = false;
      if (this.isConnected) return this.#update();
      this.#hangUp();
      this.#root?.unmount();
      this.#root = undefined;
    });
  }

  #update(): void {
    const floating = this.hasAttribute("launcher");
    const locale = this.closest("[lang]")?.getAttribute("lang") || navigator.language;
    const strings = wordingFor(locale, this.#strings);
    if (!this.#client && !this.#fault) this.#dial(locale, { wanted: this.open || !floating });

    const setOpen = (open: boolean) => {
      this.open = open;
    };
    const advice = this.#fault?.advice;
    const chat = this.#client ? (
      <Chat
        key={this.#dialled}
        client={this.#client}
        strings={strings}
        level={2}
        advice={advice}
        onClose={floating ? () => setOpen(false) : undefined}
      />
    ) : (
      advice && (
        <div className="pl-chat">
          <Obstacle title={strings.unavailable}>
            <p>{advice}</p>
          </Obstacle>
        </div>
      )
    );
    this.#root ??= createRoot(this.#container);
    this.#root.render(
      floating ? (
        <Launcher open={this.open} strings={strings} coversPhone={Boolean(this.#client)} onChange={setOpen}>
          {chat}
        </Launcher>
      ) : (
        <section aria-label={strings.chat}>{chat}</section>
      ),
    );
  }

  /** A launcher that nobody opens costs the server nothing. */
  #dial(locale: string, { wanted }: { wanted: boolean }): void {
    const read = (name: string) => this.getAttribute(name)?.trim() ?? "";
    const setup: Setup = {
      agent: read("agent"),
      key: read("client-key"),
      tokenUrl: read("token-url"),
      getToken: this.#getToken && (async (request) => (this.#getToken as GetToken)(request)),
      locale,
    };
    this.#report(faultIn(setup));
    if (this.#fault || !wanted) return;
    const client = connect(setup);
    this.#client = client;
    this.#dialled++;
    client.store.subscribe(() => {
      const fault = adviceOn(client.store.get().agent, setup);
      if (client === this.#client && fault?.code !== this.#fault?.code) this.#report(fault);
    });
  }

  #report(fault: Fault | undefined): void {
    this.#fault = fault;
    if (!fault) return;
    console.error(`Planloom: ${fault.advice}`);
    this.dispatchEvent(new CustomEvent("planloom-error", { detail: fault, bubbles: true }));
    this.#schedule();
  }

  #hangUp(): void {
    this.#client?.close();
    this.#client = this.#fault = undefined;
  }
}
