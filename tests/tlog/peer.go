// Checks a ledger's notes and proofs with Go's own sumdb packages. It reads one JSON case from standard input.
package main

import (
	"encoding/json"
	"log"
	"os"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

type entry struct {
	Note, Author string
	Inclusion    tlog.RecordProof
	Root         tlog.Hash
	Consistency  tlog.TreeProof
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func open(signed, vkey string) string {
	verifier, err := note.NewVerifier(vkey)
	must(err)
	opened, err := note.Open([]byte(signed), note.VerifierList(verifier))
	must(err)
	return opened.Text
}

func main() {
	var given struct {
		Checkpoint, Log string
		Entries         []entry
	}
	must(json.NewDecoder(os.Stdin).Decode(&given))
	root, err := tlog.ParseHash(strings.Split(open(given.Checkpoint, given.Log), "\n")[2])
	must(err)
	size := int64(len(given.Entries))
	for at, each := range given.Entries {
		open(each.Note, each.Author)
		must(tlog.CheckRecord(each.Inclusion, size, root, int64(at), tlog.RecordHash([]byte(each.Note))))
		must(tlog.CheckTree(each.Consistency, size, root, int64(at+1), each.Root))
	}
}
