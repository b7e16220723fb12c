// Brings the values of a stage's command into a sandbox. They travel as the input of a fixed script, since
// none may be part of a shell line, and Docker's own way for variables takes no line break.
import { join } from "node:path";
import type { Given } from "../../native/generated.ts";
import { sendFile, type Backend } from "./sandbox.ts";

/** Splits its input into numbered files in the folder $1. Only from a file does dd read all that it is asked for. */
const UNPACK = `umask 077 && mkdir "$1" && cd "$1" && cat > all && : > names || exit
number=0
while read -r kind name size; do
  number=$((number + 1))
  echo "$kind $name $number" >> names && : > "$number" || exit
  [ "$size" = 0 ] || said=$(dd bs="$size" count=1 of="$number" 2>&1) || { echo "$said" >&2; exit 1; }
done < all
rm all`;

/** Sets the variables from the folder in TROUPE_GIVEN. The dot keeps the line breaks at the end of a value. */
export const TAKE_GIVEN = `while read -r troupe_kind troupe_name troupe_number; do
  troupe_value="$TROUPE_GIVEN/$troupe_number."
  [ "$troupe_kind" = file ] || troupe_value=$(cat "$TROUPE_GIVEN/$troupe_number" && echo .) || exit
  export "$troupe_name=\${troupe_value%.}"
done < "$TROUPE_GIVEN/names"`;

/** Makes `folder` in the sandbox, for {@link TAKE_GIVEN}. The caller removes it, even if this throws. */
export async function sendGiven(
  backend: Backend,
  folder: string,
  { env: own, files, attached }: Given,
  signal: AbortSignal,
): Promise<void> {
  const copies = `${folder}/attachments`;
  const env = attached ? { ...own, TROUPE_ATTACHMENTS: copies } : own;
  const packed = (kind: string, values: Given["env"]): string[] =>
    Object.entries(values).map(([name, text]) => `${kind} ${name} ${Buffer.byteLength(text)}\n${text}`);
  const stdin = Buffer.from([...packed("variable", env), ...packed("file", files)].join(""));
  const request = { script: UNPACK, args: [folder], stdin, allowFailure: true, signal };
  const { code, stderr } = await backend.runShellCommand(request);
  if (code !== 0) throw new Error(`the command's values cannot be written in its /tmp: ${stderr.toString()}`);
  if (!attached) return;
  for (const name of attached.files)
    await sendFile(backend, join(attached.folder, name), `${copies}/${name}`, signal);
}
