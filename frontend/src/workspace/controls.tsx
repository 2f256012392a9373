// The buttons that the workspace's parts share.
import type { ComponentProps } from "react";
import { Icon, type IconName } from "../chat/Icon";

interface ButtonProps extends ComponentProps<"button"> {
  icon?: IconName;
  tone?: "primary" | "danger";
}

export function Button({ icon, tone, children, ...rest }: ButtonProps) {
  return (
    <button type="button" className={tone ? `pl-button pl-${tone}` : "pl-button"} {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function IconButton({
  icon,
  label,
  ...rest
}: { icon: IconName; label: string } & ComponentProps<"button">) {
  return (
    <button type="button" className="ws-icon-button" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

interface FileButtonProps extends ComponentProps<"input"> {
  label: string;
  onFiles(files: File[]): void;
}

export function FileButton({ label, onFiles, ...rest }: FileButtonProps) {
  return (
    <label className="pl-button ws-file-button">
      <Icon name="up" />
      {label}
      <input
        type="file"
        className="pl-unseen"
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])]);
          // Otherwise, choosing the same file again would not count as a change.
          target.value = "";
        }}
        {...rest}
      />
    </label>
  );
}
