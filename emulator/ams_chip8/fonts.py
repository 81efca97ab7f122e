"""The hexadecimal digits in memory: Octo's small font at address 0, and its big font straight after."""

SMALL = bytes.fromhex(
    "f0909090f0 2060202070 f010f080f0 f010f010f0 9090f01010 f080f010f0 f080f090f0 f010204040"
    "f090f090f0 f090f010f0 f090f09090 e090e090e0 f0808080f0 e0909090e0 f080f080f0 f080f08080"
)
BIG = bytes.fromhex(
    "ffffc3c3c3c3c3c3ffff 1878781818181818ffff ffff0303ffffc0c0ffff ffff0303ffff0303ffff"
    "c3c3c3c3ffff03030303 ffffc0c0ffff0303ffff ffffc0c0ffffc3c3ffff ffff0303060c18181818"
    "ffffc3c3ffffc3c3ffff ffffc3c3ffff0303ffff 7effc3c3c3ffffc3c3c3 fcfcc3c3fcfcc3c3fcfc"
    "3cffc3c0c0c0c0c3ff3c fcfec3c3c3c3c3c3fefc ffffc0c0ffffc0c0ffff ffffc0c0ffffc0c0c0c0"
)
