// The "Verify in this browser" button: one entry's signature and inclusion proof, under the signed checkpoint.
// Whatever comes from the ledger reaches the page through textContent alone.
"use strict";
(() => {
  const ENTRIES_PER_FILE = 256;
  const LINES_PER_ENTRY = 4;
  const NEWLINE = 10;

  // Says nothing about the ledger: this browser, here, cannot run the check.
  class CannotCheck extends Error {}

  const encode = (text) => new TextEncoder().encode(text);
  const decode = (bytes) => new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const fromHex = (text) => Uint8Array.from(text.match(/../g), (pair) => parseInt(pair, 16));
  const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

  function insist(holds, otherwise) {
    if (!holds) throw new Error(otherwise);
  }

  async function sha256(...parts) {
    return new Uint8Array(await crypto.subtle.digest("SHA-256", await new Blob(parts).arrayBuffer()));
  }

  // RFC 6962
  async function treeRoot(hashes) {
    if (hashes.length === 1) return hashes[0];
    const split = 2 ** (31 - Math.clz32(hashes.length - 1));
    return sha256("\x01", await treeRoot(hashes.slice(0, split)), await treeRoot(hashes.slice(split)));
  }

  async function download(root, path) {
    const response = await fetch(root + path, { cache: "no-cache" }).catch(() => {
      throw new CannotCheck(`${path} could not be fetched.`);
    });
    insist(response.status !== 404, `${path} is missing.`);
    if (!response.ok) throw new CannotCheck(`The server answered ${response.status} for ${path}.`);
    return new Uint8Array(await response.arrayBuffer());
  }

  // A C2SP signed note with one signature. Returns the lines of its text.
  async function openNote(bytes, what, signerOf, name) {
    const note = decode(bytes).match(/^([^]*\n)\n— (\S+) (\S+)\n$/);
    insist(note, `${what} is not a signed note.`);
    const lines = note[1].split("\n");
    const [, ownName, encodedKey] = signerOf(lines).match(/^([^+]+)\+[^+]+\+(.+)$/);
    const typedKey = fromBase64(encodedKey);
    const key = await crypto.subtle.importKey("raw", typedKey.slice(1), "Ed25519", false, ["verify"]).catch(() => {
      throw new CannotCheck("This browser cannot check Ed25519 signatures.");
    });
    const signature = fromBase64(note[3]);
    const keyId = (await sha256(note[2], "\n", typedKey)).slice(0, 4);
    const named = note[2] === (name ?? ownName) && hex(signature.slice(0, 4)) === hex(keyId);
    const signed = await crypto.subtle.verify("Ed25519", key, signature.slice(4), encode(note[1]));
    insist(named && signed, `${what} does not match its signature.`);
    return lines;
  }

  function splitEntries(bytes) {
    const entries = [];
    let start = 0;
    let lines = 0;
    for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) {
      if (++lines % LINES_PER_ENTRY === 0) entries.push(bytes.subarray(start, (start = at + 1)));
    }
    insist(start === bytes.length, "The file of entries ends in the middle of one.");
    return entries;
  }

  function checkShownCounts(index, body) {
    const shown = document.querySelectorAll(`[data-entry="${index}"][data-rate]`);
    for (const count of shown) {
      const rate = JSON.parse(count.dataset.rate).reduce((value, step) => value[step], body.score);
      const signed = `${rate.k.toLocaleString("en-US")} of ${rate.n.toLocaleString("en-US")}`;
      insist(count.textContent === signed, `This page shows ${count.textContent} where the entry says ${signed}.`);
    }
    return shown.length;
  }

  async function verifyEntry(box, passed) {
    if (location.protocol === "file:" || !crypto.subtle) {
      throw new CannotCheck("A browser checks only pages that are served over https, or by `ams site serve`.");
    }
    const { root, origin, publisher, file } = box.dataset;
    const index = Number(box.dataset.index ?? box.querySelector("input[type=number]").value);
    const expectedId = box.dataset.id ?? document.getElementById(`entry-${index}`)?.dataset.id;
    if (!expectedId) throw new CannotCheck("Choose an entry that is listed on this page.");

    const head = await openNote(await download(root, "ledger/checkpoint"), "The checkpoint", () => publisher, origin);
    const size = Number(head[1]);
    insist(head[0] === origin && index < size, "The checkpoint is of another ledger, or ends before this entry.");
    passed(`The checkpoint of ${size} entries bears the publisher's signature.`);

    const fileNumber = Math.floor(index / ENTRIES_PER_FILE);
    const entries = splitEntries(await download(root, `ledger/entries/${String(fileNumber).padStart(6, "0")}`));
    const expectedCount = Math.min(ENTRIES_PER_FILE, size - fileNumber * ENTRIES_PER_FILE);
    insist(entries.length === expectedCount, "The file of entries is not as long as the checkpoint says.");
    const place = index % ENTRIES_PER_FILE;
    const lines = await openNote(entries[place], `Entry ${index}`, (text) => JSON.parse(text[1]).author);
    const entry = JSON.parse(lines[1]);
    insist(lines[0] === "ams-entry/v1" && entry.origin === origin, `Entry ${index} was signed for another ledger.`);
    passed(`Entry ${index} bears its author's signature.`);

    // The other files' roots, with the entries beside this one, are its inclusion proof.
    const leaves = await Promise.all(entries.map((bytes) => sha256("\x00", bytes)));
    insist(hex(leaves[place]) === expectedId, `Entry ${index} is not the one that this page was built from.`);
    const subtrees = JSON.parse(decode(await download(root, "generated/ledger/subtrees.json"))).map(fromHex);
    subtrees[fileNumber] = await treeRoot(leaves);
    const included = hex(await treeRoot(subtrees)) === hex(fromBase64(head[2]));
    insist(included && subtrees.length === Math.ceil(size / ENTRIES_PER_FILE), "The inclusion proof does not lead to the checkpoint.");
    passed("Its inclusion proof leads to that checkpoint.");

    if (checkShownCounts(index, entry.body)) passed("Each k of n that this page shows for it is the signed one.");
    const digest = entry.body[file];
    if (digest) {
      const stored = await download(root, `ledger/files/${digest.slice(0, 2)}/${digest.slice(2)}`);
      insist(hex(await sha256(stored)) === digest, "The file offered for download is not the one that the entry names.");
      passed("The file offered for download has the signed hash.");
    }
    return entry;
  }

  function element(name, text, ...children) {
    const made = document.createElement(name);
    made.append(text, ...children);
    return made;
  }

  async function report(box, dropped) {
    const steps = element("ul", "");
    const outcome = box.querySelector(".ams-outcome");
    const finish = (state, verdict, ...more) => {
      outcome.replaceChildren(element("p", verdict), steps, ...more);
      box.dataset.state = state;
    };
    delete box.dataset.state;
    outcome.replaceChildren(element("p", "Checking…"));
    try {
      const entry = await verifyEntry(box, (text) => steps.append(element("li", text)));
      const signed = Object.assign(element("div", JSON.stringify(entry, null, 1)), { className: "ams-typed ams-raw" });
      const details = element("details", element("summary", "What was signed"), signed);
      details.className = "ams-more";
      if (!dropped) return finish("good", "Signed, and in the ledger.", details);
      const digest = hex(await sha256(dropped));
      if (digest === entry.body[box.dataset.file]) return finish("good", "Your file is the registered one.", details);
      finish("bad", `Your file is not the registered one: its SHA-256 is ${digest}. Even a changed line ending does that.`);
    } catch (error) {
      if (error instanceof CannotCheck) finish("unknown", `Not checked. ${error.message}`);
      else finish("bad", `Failed. ${error.message}`);
    }
  }

  for (const box of document.querySelectorAll(".ams-check")) {
    box.querySelector(".ams-controls").hidden = false;
    box.querySelector("button").addEventListener("click", () => report(box));
    const chooser = box.querySelector("input[type=file]");
    if (!chooser) continue;
    chooser.addEventListener("change", () => report(box, chooser.files[0]));
    box.addEventListener("dragover", (event) => event.preventDefault());
    box.addEventListener("drop", (event) => {
      event.preventDefault();
      report(box, event.dataTransfer.files[0]);
    });
  }

  // Commands name the copy that the reader is looking at.
  const siteRoot = new URL("..", document.currentScript.src);
  if (siteRoot.protocol !== "file:" && /^[\w.~:/%-]+$/.test(siteRoot.href)) {
    for (const address of document.querySelectorAll("[data-site-url]")) address.textContent = siteRoot.href;
  }
})();
