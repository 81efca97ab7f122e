// The forms with which a reader comments, replies, co-signs and withdraws. Nothing leaves the browser but by a link
// that the reader follows. Whatever comes from the ledger or the reader reaches the page as text alone.
"use strict";
(async () => {
  const ledger = document.querySelector(".ams-sign[data-origin]")?.dataset;
  if (!ledger) return;

  const KEPT = `ams identity for ${ledger.origin}`;
  const LONGEST_FORGE_LINK = 6000;
  const KINDS = {
    comment: { noun: "comment", button: "Sign the comment", title: (about) => `Comment on ${about}` },
    cosign: { noun: "co-signature", button: "Co-sign", title: (about) => `Co-sign ${about}` },
    withdraw: { noun: "withdrawal", button: "Sign the withdrawal", title: (about) => `Withdraw ${about}` },
  };

  function element(name, properties, ...children) {
    const made = Object.assign(document.createElement(name), properties);
    made.append(...children.filter(Boolean));
    return made;
  }

  const button = (label, onclick) => element("button", { type: "button", className: "ams-quiet", onclick }, label);
  const note = (...children) => element("p", { className: "ams-note" }, ...children);
  const labelled = (label, control) => element("label", {}, element("span", {}, label), control);

  function download(name, text, label, className = "") {
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    return element("a", { href, download: name, className }, label);
  }

  // A browser may refuse storage, and then an identity lasts as long as the page.
  function storage(action, ...values) {
    try {
      return localStorage[action](KEPT, ...values);
    } catch {
      return null;
    }
  }

  let identity = null;
  const identityViews = new Set();

  function become(next) {
    identity = next;
    for (const show of identityViews) show();
  }

  async function kept() {
    const file = storage("getItem");
    return file ? amsSigning.readIdentity(file).catch(() => null) : null;
  }

  async function ownIdentity() {
    if (!identity) become(await kept());
    if (!identity) {
      const made = await amsSigning.newIdentity();
      storage("setItem", made.file);
      become(made);
    }
    return identity;
  }

  // A loaded identity may be valued elsewhere, so it is never put in the browser's storage.
  function identityPanel(complain) {
    const panel = element("div", { className: "ams-identity" });
    const chooser = element("input", { type: "file", hidden: true });
    chooser.onchange = async () => {
      const [file] = chooser.files;
      try {
        if (file) become(await amsSigning.readIdentity(await file.slice(0, 1 << 16).text()));
        complain("");
      } catch (error) {
        complain(error.message);
      }
      chooser.value = "";
    };
    const forget = async () => {
      const stored = storage("getItem") === identity.file;
      if (stored && !confirm("Without a saved copy you can never withdraw what this identity signed. Forget it?")) return;
      if (stored) storage("removeItem");
      become(await kept());
    };
    const show = () => {
      const load = button("Load a saved identity", () => chooser.click());
      if (!identity) {
        const said = "Signing makes an identity for you, which stays in this browser. You need no account. ";
        return panel.replaceChildren(note(said, load), chooser);
      }
      const lasting = storage("getItem") === identity.file ? "This browser keeps it." : "It lasts until you leave this page.";
      const name = `ams-identity-${identity.fingerprint.slice(7).replace(/\W/g, "").slice(0, 8)}.key`;
      panel.replaceChildren(
        note("You sign as ", element("span", { className: "ams-fingerprint" }, identity.fingerprint), `. ${lasting} `,
          "Save it to sign or withdraw from elsewhere, and send it to nobody."),
        note(download(name, identity.file, "Save your identity"), " · ", load, " · ", button("Forget it", forget)),
        chooser,
      );
    };
    identityViews.add(show);
    show();
    return panel;
  }

  function mailLink(subject, file) {
    const body = `Please record my signed statement, with ams accept.\r\n\r\n(Attach the file ${file.name} before you send this.)\r\n`;
    const address = encodeURIComponent(ledger.contact).replace("%40", "@");
    const href = `mailto:${address}?subject=${encodeURIComponent(subject)}&body=${encodeURIComponent(body)}`;
    return element("a", { href, className: "ams-button" }, "Send it by mail");
  }

  function forgeLink(subject, file) {
    const repository = ledger.repository.replace(/(\.git)?\/*$/, "");
    const [path, title, body] = /\/\/gitlab\./.test(repository)
      ? ["-/issues/new", "issue[title]", "issue[description]"]
      : ["issues/new", "title", "body"];
    const link = (words) => `${repository}/${path}?${new URLSearchParams({ [title]: subject, [body]: words })}`;
    const whole = link(`Please save this as ${file.name} and record it with \`ams accept\`.\n\n\`\`\`json\n${file.text}\`\`\`\n`);
    const short = link(`Please record my signed statement with \`ams accept\`.\n\n(Attach ${file.name} here.)`);
    const href = whole.length <= LONGEST_FORGE_LINK ? whole : short;
    return element("a", { href, className: "ams-button", target: "_blank", rel: "noreferrer" }, "Send it as a public issue");
  }

  function handOver(kind, about, file) {
    const subject = `${ledger.origin}: ${KINDS[kind].title(about)}`;
    const saved = download(file.name, file.text, file.name);
    const links = [ledger.contact && mailLink(subject, file), ledger.repository && forgeLink(subject, file)];
    saved.click();
    return [
      element("p", {}, element("b", {}, `Your ${KINDS[kind].noun} is signed, and not yet sent.`), " It was saved as ", saved, "."),
      links.some(Boolean) && element("p", { className: "ams-buttons" }, ...links),
      note(
        ledger.contact && `In a mail to ${ledger.contact}, attach that file. `,
        !links.some(Boolean) && "Send that file to the publisher, who has given no address here. ",
        "It shows on this page once the publisher has recorded it.",
      ),
    ].filter(Boolean);
  }

  function topics() {
    const requirements = Array.from({ length: 10 }, (_, at) => new Option(`requirement ${at + 1}`, `requirement-${at + 1}`));
    return element("select", { name: "target" }, new Option("the standard", "standard"), ...requirements);
  }

  function requireListed(name) {
    const plain = (text) => amsSigning.strip(text.normalize("NFKC").toLowerCase()).split(/\s+/).join(" ");
    const listed = Array.from(document.querySelectorAll("#ams-authors option"), (option) => option.value);
    if (listed.length && !listed.some((each) => plain(each) === plain(name))) {
      throw new Error(`Type your name as the plan lists it: ${listed.join("; ")}.`);
    }
  }

  function form({ kind, target, about, restatement, asAuthor }) {
    const [forRestatement, forAuthor] = [restatement !== undefined, asAuthor !== undefined];
    const problem = element("p", { className: "ams-problem", role: "alert" });
    const outcome = element("div", { className: "ams-handover", role: "status" });
    const complain = (text) => problem.replaceChildren(text);
    const topic = kind === "comment" && target === "standard" && topics();
    const name = element("input", { name: "name", required: true, autocomplete: "name" });
    if (forAuthor) name.setAttribute("list", "ams-authors");
    const made = element("form", { className: "ams-form", ariaLabel: KINDS[kind].title(about) },
      element("p", {}, element("b", {}, KINDS[kind].title(about))),
      kind !== "withdraw" && element("div", { className: "ams-fields" },
        labelled("Your name", name),
        !forAuthor && labelled("Organisation (optional)", element("input", { name: "organisation", autocomplete: "organization" })),
        topic && labelled("About", topic),
      ),
      kind === "comment" && labelled("Your comment", element("textarea", { name: "text", required: true, rows: 4 })),
      element("p", { className: "ams-buttons" },
        element("button", { className: "ams-button primary" }, KINDS[kind].button),
        element("small", {}, "Once recorded, it is public and stays in the ledger."),
      ),
      problem, outcome, identityPanel(complain),
    );
    made.oninput = (event) => event.target.type !== "file" && outcome.replaceChildren();
    made.onsubmit = async (event) => {
      event.preventDefault();
      complain("");
      try {
        if (forAuthor) requireListed(name.value);
        const fields = { kind, target, restatement: forRestatement, ...Object.fromEntries(new FormData(made)) };
        const file = await amsSigning.statement(await ownIdentity(), ledger, fields);
        outcome.replaceChildren(...handOver(kind, topic ? topic.selectedOptions[0].text : about, file));
      } catch (error) {
        complain(error.message);
      }
    };
    return made;
  }

  // The buttons beside a comment or a co-signature. Only its author is offered a withdrawal.
  function offer(place) {
    const { target, about, author, offers } = place.dataset;
    const [buttons, opened] = [element("span", {}), element("div", {})];
    const opening = (label, kind) => button(label, () => {
      opened.replaceChildren(form({ kind, target, about }));
      opened.querySelector("input, button").focus();
    });
    const show = () => {
      const own = identity?.fingerprint === author;
      const choices = [offers && opening("Reply", "comment"), offers && !own && opening("Co-sign", "cosign")];
      buttons.replaceChildren(...[...choices, own && opening("Withdraw", "withdraw")].filter(Boolean));
    };
    identityViews.add(show);
    show();
    place.replaceChildren(buttons, opened);
  }

  const places = document.querySelectorAll(".ams-sign");
  if (!(await amsSigning.newIdentity().catch(() => null)) || !"".toWellFormed) {
    const said = "This browser cannot sign here: that takes a recent one, and a page that is served over https.";
    for (const place of places) place.replaceChildren(note(said));
    return;
  }
  identity = await kept();
  for (const place of places) place.replaceChildren(form(place.dataset));
  document.querySelectorAll(".ams-actions").forEach(offer);
})();
