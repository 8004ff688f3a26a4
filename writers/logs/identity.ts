const BEYOND_ASCII = /[^\0-\x7f]/; // oxlint-disable-line no-control-regex

/** The form in which identities are hashed: trimmed, and composed as in Unicode's NFC. */
export function canonicalIdentity(text: string, foldCase = false): string {
  const trimmed = text.trim();
  if (!BEYOND_ASCII.test(trimmed)) return foldCase ? trimmed.toLowerCase() : trimmed;
  // Going through upper case joins ß with ss, and the two forms of sigma.
  return (foldCase ? trimmed.normalize("NFD").toLowerCase().toUpperCase().toLowerCase() : trimmed).normalize("NFC");
}
