// Every word that the chat itself says, by language.
import { createContext, useContext } from "react";

const en = {
  language: "en",
  chat: "Chat",
  transcript: "Transcript",
  newConversation: "New conversation",
  connection: { connecting: "Connecting…", live: "Connected", reconnecting: "Reconnecting…" },
  loading: "Loading…",
  unreachable: "The server is not answering. Still trying…",
  welcome: "What can we do for you?",
  starters: "Example requests",
  unavailable: "This chat is not available",
  checkAddress: "Check the key and the agent in the address, or ask whoever gave it to you.",
  incomplete: "This address is incomplete",
  addressForm: "A chat needs a public client key and the name of an agent. Open it like this:",
  you: "You:",
  assistant: "Assistant:",
  thinking: "Thinking…",
  waiting: "Waiting for its turn",
  sending: "Sending…",
  retrying: "Not delivered yet. Still trying…",
  refused: "Not sent.",
  retry: "Try again",
  edit: "Edit",
  latest: "Jump to latest",
  message: "Message",
  placeholder: "Write a message",
  keys: "Enter to send, Shift+Enter for a new line",
  tooLong: (excess: number) =>
    `Too long by ${excess.toLocaleString("en")} ${excess === 1 ? "character" : "characters"}. Shorten or split it.`,
  send: "Send",
  stop: "Stop",
  dismiss: "Dismiss",
  notice: {
    expired: "Your earlier conversation is no longer available, so this is a new one.",
    stop_failed: "Stopping did not work. Please try again.",
  },
  plan: "Plan",
  progress: "Progress",
  steps: "Steps",
  cancelPlan: "Cancel plan",
  after: "Runs after",
  status: { pending: "Pending", running: "Running", done: "Done", failed: "Failed", skipped: "Skipped" },
};

export type Strings = typeof en;

const de: Strings = {
  language: "de",
  chat: "Chat",
  transcript: "Verlauf",
  newConversation: "Neue Unterhaltung",
  connection: { connecting: "Verbindet…", live: "Verbunden", reconnecting: "Verbindet erneut…" },
  loading: "Wird geladen…",
  unreachable: "Der Server antwortet nicht. Wir versuchen es weiter…",
  welcome: "Was können wir für Sie tun?",
  starters: "Beispielanfragen",
  unavailable: "Dieser Chat ist nicht verfügbar",
  checkAddress: "Prüfen Sie Schlüssel und Agent in der Adresse, oder fragen Sie nach einer neuen.",
  incomplete: "Diese Adresse ist unvollständig",
  addressForm: "Ein Chat braucht einen öffentlichen Client-Schlüssel und den Namen eines Agenten:",
  you: "Sie:",
  assistant: "Assistent:",
  thinking: "Denkt nach…",
  waiting: "In der Warteschlange",
  sending: "Wird gesendet…",
  retrying: "Noch nicht zugestellt. Wir versuchen es weiter…",
  refused: "Nicht gesendet.",
  retry: "Erneut versuchen",
  edit: "Bearbeiten",
  latest: "Zum Ende springen",
  message: "Nachricht",
  placeholder: "Nachricht schreiben",
  keys: "Enter sendet, Umschalt+Enter beginnt eine neue Zeile",
  tooLong: (excess) =>
    `${excess.toLocaleString("de")} Zeichen zu lang. Kürzen oder teilen Sie die Nachricht.`,
  send: "Senden",
  stop: "Stopp",
  dismiss: "Schließen",
  notice: {
    expired: "Ihre frühere Unterhaltung ist nicht mehr verfügbar, daher beginnt hier eine neue.",
    stop_failed: "Das Anhalten hat nicht geklappt. Bitte versuchen Sie es erneut.",
  },
  plan: "Plan",
  progress: "Fortschritt",
  steps: "Schritte",
  cancelPlan: "Plan abbrechen",
  after: "Folgt auf",
  status: {
    pending: "Ausstehend",
    running: "Läuft",
    done: "Erledigt",
    failed: "Fehlgeschlagen",
    skipped: "Übersprungen",
  },
};

const LANGUAGES = new Map(Object.entries({ en, de }));

export function stringsFor(locale: string): Strings {
  return LANGUAGES.get(locale.toLowerCase().replace(/[-_].*/, "")) ?? en;
}

export const StringsContext = createContext(en);

export function useStrings(): Strings {
  return useContext(StringsContext);
}
