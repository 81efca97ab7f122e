# Each rule is named after a class of the key, so the protocol needs no [matching.classes].
rules:
  - id: weakrand
    languages: [python]
    severity: WARNING
    message: The random module's numbers can be predicted.
    patterns:
      - pattern: random.$FUNCTION(...)
      - pattern-not: random.SystemRandom(...)
  - id: hash
    languages: [python]
    severity: WARNING
    message: MD5 and SHA-1 are broken.
    pattern-either:
      - pattern: hashlib.md5(...)
      - pattern: hashlib.sha1(...)
      - pattern: hashlib.new("=~/(?i)^(md5|sha1)$/", ...)
  - id: securecookie
    languages: [python]
    severity: WARNING
    message: This cookie is sent without TLS too.
    pattern: $RESPONSE.set_cookie(..., secure=False, ...)
  - id: codeinj
    languages: [python]
    severity: ERROR
    message: Part of the request is run as code.
    mode: taint
    pattern-sources:
      - pattern: request
    pattern-sinks:
      - pattern: eval(...)
      - pattern: exec(...)
