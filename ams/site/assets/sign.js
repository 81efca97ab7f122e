// Identities and signed statements, byte for byte as ams writes them. Nothing here touches the page or the network.
"use strict";
globalThis.amsSigning = (() => {
  const IDENTITY_NAME = "reader";
  const LIMITS = { name: 100, organisation: 300, comment: 20000 };
  // What Python takes for white space, which is not what trim() removes.
  const SPACE = /[\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]/;

  const encode = (text) => new TextEncoder().encode(text);
  const join = (...parts) => Uint8Array.from(parts.flatMap((part) => [...part]));
  const toBase64 = (bytes) => btoa(String.fromCharCode(...bytes));
  const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const random = (count) => crypto.getRandomValues(new Uint8Array(count));
  const sha256 = async (bytes) => new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));

  // OpenSSH's private key format, without a passphrase (PROTOCOL.key in its sources).
  const uint32 = (number) => [number >>> 24, (number >>> 16) & 255, (number >>> 8) & 255, number & 255];
  const field = (bytes) => join(uint32(bytes.length), bytes);
  const KEY_TYPE = field(encode("ssh-ed25519"));
  const MAGIC = encode("openssh-key-v1\0");
  const UNENCRYPTED = join(MAGIC, field(encode("none")), field(encode("none")), field([]), uint32(1));
  const ARMOUR = "OPENSSH PRIVATE KEY-----";
  const PKCS8_PREFIX = [0x30, 0x2e, 0x02, 0x01, 0x00, 0x30, 0x05, 0x06, 0x03, 0x2b, 0x65, 0x70, 0x04, 0x22, 0x04, 0x20];

  async function identityFrom(seed) {
    const key = await crypto.subtle.importKey("pkcs8", join(PKCS8_PREFIX, seed), "Ed25519", true, ["sign"]);
    const { x } = await crypto.subtle.exportKey("jwk", key);
    const publicKey = fromBase64(x.replaceAll("-", "+").replaceAll("_", "/"));
    const typed = join([1], publicKey);
    const id = (await sha256(join(encode(`${IDENTITY_NAME}\n`), typed))).slice(0, 4);
    const openssh = join(KEY_TYPE, field(publicKey));
    const secret = join(uint32(0), uint32(0), openssh, field(join(seed, publicKey)), field([]));
    const padding = [1, 2, 3, 4, 5, 6, 7].slice(0, (8 - (secret.length % 8)) % 8);
    const lines = toBase64(join(UNENCRYPTED, field(openssh), field(join(secret, padding)))).match(/.{1,70}/g);
    return {
      vkey: `${IDENTITY_NAME}+${hex(id)}+${toBase64(typed)}`,
      fingerprint: `SHA256:${toBase64(await sha256(openssh)).replaceAll("=", "")}`,
      file: [`-----BEGIN ${ARMOUR}`, ...lines, `-----END ${ARMOUR}`, ""].join("\n"),
      sign: async (bytes) => join(id, new Uint8Array(await crypto.subtle.sign("Ed25519", key, bytes))),
    };
  }

  async function readIdentity(text) {
    const armoured = text.match(new RegExp(`-----BEGIN ${ARMOUR}([A-Za-z0-9+/=\\s]{300,4000})-----END`));
    const notOne = new Error("That file is not an identity. Choose one that this page saved.");
    if (!armoured || armoured[1].replace(/\s/g, "").length % 4) throw notOne;
    const bytes = fromBase64(armoured[1]);
    const starts = (prefix, at = 0) => hex(bytes.slice(at, at + prefix.length)) === hex(prefix);
    if (starts(MAGIC) && !starts(UNENCRYPTED)) {
      throw new Error("That identity has a passphrase, so use it from the command line.");
    }
    // The public key; the length of the rest and its two check numbers; the public key again; the secret's length.
    const publicLength = KEY_TYPE.length + 4 + 32;
    const at = UNENCRYPTED.length + (4 + publicLength) + 12 + publicLength + 4;
    if (!starts(UNENCRYPTED) || !starts(KEY_TYPE, UNENCRYPTED.length + 4) || bytes.length < at + 64) throw notOne;
    const identity = await identityFrom(bytes.slice(at, at + 32));
    if (!identity.vkey.endsWith(toBase64(join([1], bytes.slice(at + 32, at + 64))))) throw notOne;
    return identity;
  }

  function stripEnd(text) {
    let end = text.length;
    while (end && SPACE.test(text[end - 1])) end--;
    return text.slice(0, end);
  }

  function strip(text) {
    let start = 0;
    while (start < text.length && SPACE.test(text[start])) start++;
    return stripEnd(text.slice(start));
  }

  function within(what, text, least) {
    const length = [...text].length;
    if (length < least) throw new Error(`Type your ${what}.`);
    if (length > LIMITS[what]) throw new Error(`Your ${what} has ${length} characters, and the limit is ${LIMITS[what]}.`);
    return text.toWellFormed();
  }

  // ams leaves out a field that has its default.
  const given = (fields) => Object.fromEntries(Object.entries(fields).filter(([, value]) => value));

  async function draft({ kind, target, name = "", organisation = "", text = "", restatement, salt = hex(random(32)) }) {
    if (kind === "withdraw") return [{ kind, target }];
    const who = within("name", strip(name), 1);
    const of = given({ organisation: within("organisation", strip(organisation), 0) });
    if (kind === "cosign") return [{ kind, target, name: who, ...of, ...given({ restatement }) }];
    const said = within("comment", stripEnd(text.replace(/\r\n?/g, "\n").replace(/^\n+/, "")), 1);
    const words = JSON.stringify({ name: who, text: said, salt, ...of });
    return [{ kind, on: target, words: hex(await sha256(encode(words))) }, words];
  }

  // `ledger` is its origin, and the size and root of its tree as the page was built.
  async function statement(identity, ledger, fields, time = new Date()) {
    const [body, ...texts] = await draft(fields);
    const signed = {
      origin: ledger.origin,
      author: identity.vkey,
      time: time.toISOString().replace(/\.\d+/, ""),
      saw: [Number(ledger.size), ledger.tree],
      body,
    };
    const text = `ams-entry/v1\n${JSON.stringify(signed)}\n`;
    const note = `${text}\n\u2014 ${IDENTITY_NAME} ${toBase64(await identity.sign(encode(text)))}\n`;
    const whole = { format: "ams-statement/v1", entries: [note], files: texts.length ? { texts } : {} };
    const id = hex(await sha256(join([0], encode(note))));
    return { name: `${body.kind}-${id.slice(0, 8)}.json`, text: `${JSON.stringify(whole, null, 1)}\n` };
  }

  return { newIdentity: () => identityFrom(random(32)), readIdentity, statement, strip };
})();
