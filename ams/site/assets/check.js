// The one check of a page: its digest, the signed checkpoint, the entries that it cites and the files that it offers.
// It recomputes no number. Whatever comes from the ledger or a reader's file reaches the page through textContent alone.
"use strict";
(() => {
  const ENTRIES_PER_FILE = 256;
  const LINES_PER_ENTRY = 4;
  const NEWLINE = 10;
  // As in integrity/digest.py.
  const ATTRIBUTES = [
    ...["href", "src", "download", "alt", "hidden", "style", "data-label", "data-sha256", "data-file", "data-facts"],
    ...["data-kind", "data-target", "data-about", "data-origin", "data-tree", "data-contact", "data-repository"],
    ...["x", "y", "x1", "x2", "y1", "y2", "cx", "cy", "d", "points", "viewBox"],
  ];
  const APART = "\x1f";

  // Says nothing about the page: this browser, here, cannot run the check.
  class CannotCheck extends Error {}

  let facts;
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

  async function download(path) {
    const response = await fetch(facts.root + path, { cache: "no-cache" }).catch(() => {
      throw new CannotCheck(`${path} could not be fetched. Check your connection, and try again.`);
    });
    insist(response.status !== 404, `The file ${path} is missing from the site.`);
    if (!response.ok) throw new CannotCheck(`The server answered ${response.status} for ${path}. Try again later.`);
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
      throw new CannotCheck("This browser cannot check Ed25519 signatures. Use a newer one, or the command below.");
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

  function shownIn(part) {
    const copy = part.cloneNode(true);
    for (const live of copy.querySelectorAll("[data-live]")) live.replaceChildren();
    const texts = [];
    const walker = document.createTreeWalker(copy, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      // A browser may split one long text into several nodes.
      const continues = walker.currentNode.previousSibling?.nodeType === Node.TEXT_NODE;
      texts.push(continues ? walker.currentNode.data : APART + walker.currentNode.data);
    }
    const text = `${APART}${texts.join("")}${APART}`.replace(/[ \n]*\x1f[ \n\x1f]*/g, APART).replace(/\n[ \n]*\n/g, "\n");
    const attributes = [...copy.querySelectorAll("*")].flatMap((node) =>
      ATTRIBUTES.filter((name) => node.hasAttribute(name)).map((name) => `${name}=${node.getAttribute(name)}`),
    );
    return text + attributes.join(APART);
  }

  async function checkWords() {
    const parts = [...document.querySelectorAll(".ams-page")];
    const digest = hex(await sha256(parts.map(shownIn).join("\n")));
    insist(
      digest === parts[0].dataset.digest,
      "A word, number or link on this page is not as it was built. If your browser translates or restyles pages, turn that off and reload.",
    );
    return "Every word, number, link and plot on this page is as it was built.";
  }

  async function checkCheckpoint() {
    const head = await openNote(await download("ledger/checkpoint"), "The ledger's checkpoint", () => facts.publisher, facts.origin);
    insist(head[0] === facts.origin, "The site's ledger is not the one that this page was built from.");
    if (Number(head[1]) > facts.size) throw new CannotCheck("The ledger has grown since this page was built. Reload the page.");
    insist(Number(head[1]) === facts.size && hex(fromBase64(head[2])) === facts.tree, "The site's ledger is not the one that this page was built from.");
    return `The publisher signed the ledger of ${facts.size} entries that it was built from.`;
  }

  function citedEntries(page) {
    const links = [...page.querySelectorAll("a[href*='#entry-'], [id^='entry-']")];
    const cited = links.map((link) => Number((link.getAttribute("href") ?? link.id).split("entry-").pop()));
    return [...new Set([0, facts.size - 1, ...cited, ...facts.files.map(([, , index]) => index)])];
  }

  // The roots of the other files of entries, with the entries beside one, are its inclusion proof.
  async function checkEntries(page, signedTexts) {
    const subtrees = JSON.parse(decode(await download("generated/ledger/subtrees.json"))).map(fromHex);
    const cited = citedEntries(page);
    const files = new Map();
    for (const index of cited) {
      const number = Math.floor(index / ENTRIES_PER_FILE);
      if (!files.has(number)) {
        files.set(number, splitEntries(await download(`ledger/entries/${String(number).padStart(6, "0")}`)));
        insist(files.get(number).length === Math.min(ENTRIES_PER_FILE, facts.size - number * ENTRIES_PER_FILE), "The ledger has lost or gained entries.");
        subtrees[number] = await treeRoot(await Promise.all(files.get(number).map((bytes) => sha256("\x00", bytes))));
      }
      const lines = await openNote(files.get(number)[index % ENTRIES_PER_FILE], `Entry ${index}`, (text) => JSON.parse(text[1]).author);
      insist(lines[0] === "ams-entry/v1" && JSON.parse(lines[1]).origin === facts.origin, `Entry ${index} was signed for another ledger.`);
      signedTexts.set(index, lines[1]);
    }
    const whole = subtrees.length === Math.ceil(facts.size / ENTRIES_PER_FILE) && hex(await treeRoot(subtrees)) === facts.tree;
    insist(whole, "The ledger's entries are not those that the publisher signed.");
    return `The ${cited.length} entries that it cites, counting the first and the last, are signed and in that ledger.`;
  }

  async function checkDownloads(page) {
    const offered = new Map();
    for (const link of page.querySelectorAll("a[href]")) {
      const path = link.getAttribute("href").slice(facts.root.length);
      const stored = path.match(/^ledger\/files\/(..)\/(.{62})$/);
      const digest = stored ? stored[1] + stored[2] : path.startsWith("generated/") && link.dataset.sha256;
      if (digest) offered.set(path, [digest, link.download || path]);
    }
    for (const [path, [digest, name]] of offered) {
      insist(hex(await sha256(await download(path))) === digest, `The download ${name} is damaged or has been changed.`);
    }
    return offered.size ? `The ${offered.size === 1 ? "file" : `${offered.size} files`} that it offers for download ${offered.size === 1 ? "has its" : "have their"} stated hash.` : "";
  }

  function matchCopy({ name, digest }, page, signedTexts) {
    const signed = facts.files.filter(([known, , index]) => known === digest && signedTexts.get(index)?.includes(digest));
    if (signed.length) return ["good", `${name} is ${signed.map(([, what, index]) => `${what} (entry ${index})`).join(", and ")}.`];
    const listed = page.querySelector(`[data-sha256="${digest}"]`);
    if (listed) return ["good", `${name} is ${listed.dataset.file}, as this page lists it.`];
    return ["bad", `${name} is none of this study's files. Even a changed line ending does that, so ask its sender for the exact file. Its SHA-256 is ${digest}.`];
  }

  function element(name, className, ...children) {
    const made = Object.assign(document.createElement(name), { className });
    made.append(...children);
    return made;
  }

  // Returns [state, verdict] for the page and then for each copy, and what was covered.
  async function check(box, copies) {
    const page = box.closest(".ams-page");
    const covered = [];
    try {
      if (location.protocol === "file:" || !crypto.subtle) {
        throw new CannotCheck("A browser checks only pages that are served over https, or by `ams site serve`.");
      }
      covered.push(await checkWords());
      facts = JSON.parse(box.dataset.facts);
      const signedTexts = new Map();
      covered.push(await checkCheckpoint(), await checkEntries(page, signedTexts), await checkDownloads(page));
      const hashed = await Promise.all(copies.map(async (copy) => ({ name: copy.name, digest: await copy.digest })));
      const verdicts = hashed.map((copy) => (copy.digest ? matchCopy(copy, page, signedTexts) : ["unknown", `${copy.name} could not be read. Choose files, not a folder.`]));
      covered.push("Not checked: that the numbers follow from the ledger, the stamps, and who the publisher is.");
      return [[...verdicts, ["good", "This page is undamaged."]], covered.filter(Boolean)];
    } catch (error) {
      if (error instanceof CannotCheck) return [[["unknown", `Not checked. ${error.message}`]], []];
      const cause = error.constructor === Error ? error.message : "A file of the ledger cannot be read.";
      return [[["bad", `Do not rely on this page. ${cause} Tell the publisher if it stays so.`]], []];
    }
  }

  function attach(box) {
    // The reader's files stay part of every verdict until others take their place.
    let copies = [];
    let latest = 0;
    const outcome = box.querySelector(".ams-outcome");

    async function report() {
      const turn = ++latest;
      delete box.dataset.state;
      outcome.replaceChildren(element("p", "", "Checking…"));
      const [verdicts, covered] = await check(box, copies);
      if (turn !== latest) return;
      outcome.replaceChildren(
        ...verdicts.map(([state, words]) => element("p", `verdict ${state}`, words)),
        element("ul", "", ...covered.map((words) => element("li", "", words))),
      );
      box.dataset.state = ["bad", "unknown", "good"].find((state) => verdicts.some(([each]) => each === state));
    }

    function take(files) {
      if (!files.length) return;
      copies = [...files].map((file) => ({ name: file.name, digest: Promise.resolve(file).then(sha256).then(hex, () => null) }));
      report();
    }

    box.querySelector(".ams-controls").hidden = false;
    box.querySelector("button").addEventListener("click", report);
    const chooser = box.querySelector("input[type=file]");
    if (!chooser) return;
    chooser.addEventListener("change", () => {
      take(chooser.files);
      chooser.value = ""; // Otherwise choosing the same name again would go unnoticed.
    });
    box.addEventListener("dragover", (event) => event.preventDefault());
    box.addEventListener("drop", (event) => {
      event.preventDefault();
      take(event.dataTransfer.files);
    });
  }

  document.querySelectorAll(".ams-check").forEach(attach);
  document.querySelector(".md-search")?.setAttribute("aria-label", "Search");

  // Commands name the copy that the reader is looking at.
  const siteRoot = new URL("..", document.currentScript.src);
  if (siteRoot.protocol !== "file:" && /^[\w.~:/%-]+$/.test(siteRoot.href)) {
    for (const address of document.querySelectorAll("[data-site-url]")) address.textContent = siteRoot.href;
  }
})();
