"""Get outside evidence of time for a registry: stamps, witnesses' cosignatures and beacon rounds."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from hashlib import sha256
from itertools import takewhile
from time import sleep, time

from ams.errors import BadInputError, UnavailableError
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.state import State
from ams.registry.recording.registry import Publisher, Registry
from ams.registry.storing.home import file_hash
from ams.registry.storing.settings import Authority, Witness
from ams.tlog.encoding import FormatError
from ams.tlog.identity import parse_vkey

MAX_BEACON_WAIT = 900
_Evidence = tuple[k.Stamp | k.Witnessed, list[bytes]]


def _is_stamped(state: State, rule: Entry[k.Body]) -> bool:
    later = takewhile(lambda entry: entry.index > rule.index, reversed(state.entries.values()))
    return any(isinstance(each.body, k.Stamp | k.Witnessed) and each.body.size > rule.index for each in later)


def stamp(registry: Publisher, *, authorities: bool = True) -> int:
    """Ask every authority and witness at once, and record what comes back. Returns how many answered."""
    settings, ledger = registry.settings, registry.ledger
    if ledger.state.opening.body.offline:
        authorities = False
    signed, size = ledger.signed_checkpoint, ledger.checkpoint.size
    stamped_up_to = max((entry.body.size for entry in ledger.state.all(k.Stamp)), default=0)
    cosigned = {entry.body.witness: entry.body.size for entry in ledger.state.all(k.Witnessed)}
    vouched: list[float] = []  # The times that a verifier will go by, which allow for each authority's accuracy.

    def from_authority(authority: Authority) -> _Evidence:
        from ams.tlog.timestamp import check_token, load_certificates, request_token

        root = authority.root_pem(registry.root)
        try:
            roots = load_certificates(root)
        except FormatError as error:
            raise BadInputError(authority.root, str(error), "Name the authority's root in ams.toml.") from None
        token = request_token(authority.address(), signed, roots, timeout=settings.timeout, pinned=not authority.root)
        vouched.append(check_token(token, sha256(signed).digest(), roots).no_later_than.timestamp())
        body = k.Stamp(size, file_hash(signed), authority.name, file_hash(token), file_hash(root))
        return body, [signed, token, root]

    def from_witness(witness: Witness) -> _Evidence:
        from ams.tlog.witness import ask_witness

        identity, old = parse_vkey(witness.identity), cosigned.get(witness.identity, 0)
        line = ask_witness(witness.url, identity, signed, registry.tree, old=old, timeout=settings.timeout).line()
        return k.Witnessed(size, witness.identity, file_hash(line)), [line]

    with ThreadPoolExecutor(16) as pool:
        asked = [pool.submit(from_authority, each) for each in settings.authorities if authorities]
        asked += [pool.submit(from_witness, each) for each in settings.witnesses]
    answers = [answer.result() for answer in asked if not answer.exception()]
    if answers:
        with registry.batch() as batch:
            for body, files in answers:
                batch.add(body, files)
    for error in filter(None, (answer.exception() for answer in asked)):
        if not isinstance(error, UnavailableError | BadInputError):
            raise error
        registry.warn(str(error))
    for rule in (registry.state.study(name).rule for name in registry.state.studies) if vouched else ():
        named, first = rule.body.round, stamped_up_to <= rule.index < size
        if first and named and named.chain.time_of(named.number) <= min(vouched):
            registry.warn(
                f"Allowing for its accuracy, this stamp is later than the beacon round of {rule.body.study}, so claim "
                f"3 will not hold. Before any run, `ams amend {rule.body.study}` with the same file names a new round. "
                "If it happens again, check the clock with `ams doctor`, or raise `lead` under [beacon] in ams.toml."
            )
    return len(answers)


def stamp_rule(registry: Registry) -> None:
    """A plan that nobody stamps stands all the same."""
    if isinstance(registry, Publisher) and not stamp(registry) and not registry.state.opening.body.offline:
        registry.warn("The entry stands as unstamped. `ams stamp` tries again.")


def witness_result(registry: Registry) -> None:
    if isinstance(registry, Publisher) and registry.settings.witnesses:
        stamp(registry, authorities=False)


def future_round(registry: Registry) -> k.Round | None:
    beacon = registry.settings.beacon
    if registry.state.opening.body.offline or not beacon.enabled:
        return None
    return k.Round(beacon.chain, beacon.chain.first_round_after(time() + beacon.lead))


def clear_to_begin(registry: Registry, rule: Entry[k.Register], *, unstamped: bool, needs_beacon: bool) -> str | None:
    """Check that the plan is stamped, wait for its beacon round, and return that round's signature."""
    from ams.tlog.beacon import fetch_round

    state = registry.state
    if not (unstamped or state.opening.body.offline or _is_stamped(state, rule)):
        remedy = "Get a stamp with `ams stamp`, or give --unstamped to go on with no proof that the plan came first."
        raise BadInputError(rule.body.study, "its plan is unstamped", remedy)
    if not (named := rule.body.round):
        return None
    due = named.chain.time_of(named.number)
    try:
        if (wait := due - time()) > MAX_BEACON_WAIT:
            when = f"{datetime.fromtimestamp(min(due, 2**37), UTC):%Y-%m-%d %H:%M} UTC"
            raise UnavailableError(rule.body.study, f"its beacon round comes at {when}", "Start after that.")
        if wait > 0:
            registry.warn(f"Waiting {wait:.0f} s for round {named.number} of the beacon.")
            sleep(wait)
        for pause in (1, 2, 0):  # A round takes a moment to reach every relay.
            try:
                return fetch_round(
                    registry.settings.beacon.url, named.chain, named.number, timeout=registry.settings.timeout
                )
            except UnavailableError:
                if not pause or time() > due + 10:
                    raise
                sleep(pause)
    except UnavailableError as error:
        if needs_beacon:
            raise UnavailableError(error.where, error.cause, f"The sample is drawn from it. {error.remedy}") from None
        if not unstamped:
            raise UnavailableError(
                error.where, error.cause, "Try again, or give --unstamped to go on without."
            ) from None
    return None
