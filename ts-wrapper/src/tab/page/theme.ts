// Takes the Control UI's colours. Until they come, and outside it, the stylesheet follows the system's.

interface Theme {
  type?: string;
  mode?: string;
  tokens?: Record<string, string>;
}

// Not the accent, which is red by default and would read as a failure.
const TOKENS = ["surface", "card", "text", "text-strong", "muted", "border", "border-strong", "font-body"];

export function followTheme(): void {
  addEventListener("message", ({ source, data }: MessageEvent<Theme | null>) => {
    if (source !== parent || data?.type !== "openclaw:widget-theme") return;
    const { dataset, style } = document.documentElement;
    dataset.mode = data.mode;
    for (const name of TOKENS) style.setProperty(`--${name}`, data.tokens?.[name] ?? null);
  });
}
