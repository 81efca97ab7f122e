"""A second CHIP-8 interpreter that shares no code with the core, into which one bug at a time can be planted."""

import random

import numpy as np

GLYPHS = {0: "f0909090f0", 8: "f090f090f0"}
FONT = 0x50

BUGS = [
    "cls-does-nothing", "cls-spares-last-row", "stack-holds-eight", "return-skips-one", "3xnn-skips-on-greater-too",
    "4xnn-is-3xnn", "5xy0-never-skips", "9xy0-compares-with-y-itself", "7xnn-sets-carry", "7xnn-saturates",
    "8xy0-clears-vf", "or-is-xor", "and-is-or", "xor-is-or", "carry-at-255", "carry-never-cleared",
    "borrow-on-equal", "borrow-inverted", "8xy7-is-8xy5", "8xy7-borrow-on-equal", "flag-before-result",
    "flag-written-before-operands", "shr-keeps-sign", "shr-flag-from-result", "shl-flag-is-128",
    "shifts-disagree", "shift-writes-vy", "only-or-follows-the-quirk", "load-and-store-disagree",
    "i-moves-too-far", "store-stops-short", "load-runs-over", "bnnn-ignores-register", "bnnn-stays-in-page",
    "random-unmasked", "random-constant", "draw-with-or", "no-collision", "collision-only-in-last-row",
    "collision-on-unlit-bits", "collision-never-cleared", "draw-clears-vf-first", "draw-moves-i",
    "draw-wraps-registers", "start-does-not-wrap", "edges-disagree", "sprite-mirrored", "sprite-at-most-8-rows",
    "key-tests-swapped", "key-wait-returns", "timer-stopped", "timer-per-instruction", "timer-twice-a-frame",
    "timer-wraps", "sound-is-delay", "fx1e-stays-in-page", "fx1e-clears-vf", "glyphs-four-bytes",
    "bcd-reversed", "bcd-moves-i",
]  # fmt: skip


class Stopped(Exception):
    pass


class Interpreter:
    def __init__(self, rom, profile, bug=None):
        self.profile, self.bug = profile, bug
        self.memory = bytearray(0x1000)
        for digit, rows in GLYPHS.items():
            self.memory[FONT + 5 * digit : FONT + 5 * digit + 5] = bytes.fromhex(rows)
        self.memory[0x200 : 0x200 + len(rom)] = rom
        self.v, self.stack, self.lit = [0] * 16, [], set()
        self.pc, self.i, self.delay = 0x200, 0, 0
        self.random = random.Random(1)

    def run(self, frames, ticks):
        """The lit pixels as (row, column). A crash leaves the screen as it was."""
        try:
            for _ in range(frames):
                for _ in range(ticks):
                    if self.step() == 0xD and self.profile.display_wait:
                        break
                self.count_down({"timer-stopped": 0, "timer-twice-a-frame": 2}.get(self.bug, 1))
        except (Stopped, IndexError):
            pass
        return self.lit

    def count_down(self, amount):
        self.delay = (self.delay - amount) % 256 if self.bug == "timer-wraps" else max(self.delay - amount, 0)

    def step(self):
        bug, v = self.bug, self.v
        high, nn = self.memory[self.pc], self.memory[self.pc + 1]
        kind, x, y = high >> 4, high & 15, nn >> 4
        nnn = x << 8 | nn
        self.pc += 2
        if bug == "timer-per-instruction":
            self.count_down(1)
        if kind == 6:
            v[x] = nn
        elif kind == 0xA:
            self.i = nnn
        elif kind == 7:
            total = v[x] + nn
            v[x] = min(total, 255) if bug == "7xnn-saturates" else total % 256
            if bug == "7xnn-sets-carry":
                v[15] = total >> 8
        elif kind == 8:
            self.arithmetic(x, y, nn & 15)
        elif kind == 0xD:
            self.draw(x, y, nn & 15)
        elif kind == 0xF:
            self.miscellaneous(x, nn)
        elif kind == 0xC:
            byte = 0xFF if bug == "random-constant" else self.random.randrange(256)
            v[x] = byte if bug == "random-unmasked" else byte & nn
        elif kind in (0, 1, 2, 0xB):
            self.flow(kind, x, nnn)
        elif self.skips(kind, v[x], y, nn):
            self.pc += 2
        return kind

    def skips(self, kind, vx, y, nn):
        if kind == 3:
            return vx >= nn if self.bug == "3xnn-skips-on-greater-too" else vx == nn
        if kind == 4:
            return (vx != nn) != (self.bug == "4xnn-is-3xnn")
        if kind == 5:
            return vx == self.v[y] and self.bug != "5xy0-never-skips"
        if kind == 9:
            return vx != (y if self.bug == "9xy0-compares-with-y-itself" else self.v[y])
        return (nn == 0xA1) != (self.bug == "key-tests-swapped")

    def flow(self, kind, x, nnn):
        bug = self.bug
        if kind == 1:
            if nnn == self.pc - 2:
                raise Stopped
            self.pc = nnn
        elif kind == 2:
            if len(self.stack) == (8 if bug == "stack-holds-eight" else 16):
                raise Stopped
            self.stack.append(self.pc)
            self.pc = nnn
        elif kind == 0xB:
            offset = 0 if bug == "bnnn-ignores-register" else self.v[x if self.profile.jump_uses_vx else 0]
            self.pc = x << 8 | (nnn + offset) % 256 if bug == "bnnn-stays-in-page" else nnn + offset
        elif nnn == 0xEE:
            self.pc = self.stack.pop() + 2 * (bug == "return-skips-one")
        elif nnn != 0xE0:
            raise Stopped
        elif bug != "cls-does-nothing":
            self.lit = {pixel for pixel in self.lit if pixel[0] == 31 and bug == "cls-spares-last-row"}

    def arithmetic(self, x, y, operation):
        bug, v, flag = self.bug, self.v, None
        if bug == "flag-written-before-operands" and operation == 4:
            v[15] = int(v[x] + v[y] > 255)
        a, b = v[x], v[y]
        swapped = {"or-is-xor": (1, 3), "and-is-or": (2, 1), "xor-is-or": (3, 1), "8xy7-is-8xy5": (7, 5)}.get(bug)
        if swapped and operation == swapped[0]:
            operation = swapped[1]
        if operation == 0:
            result, flag = b, 0 if bug == "8xy0-clears-vf" else None
        elif operation <= 3:
            result = (a | b, a & b, a ^ b)[operation - 1]
            if self.profile.logic_resets_vf != (bug == "only-or-follows-the-quirk" and operation != 1):
                flag = 0
        elif operation == 4:
            result, flag = a + b, a + b > 255 - (bug == "carry-at-255")
            if bug == "carry-never-cleared" and not flag:
                flag = None
        elif operation == 5:
            result, flag = a - b, (a >= b + (bug == "borrow-on-equal")) != (bug == "borrow-inverted")
        elif operation == 7:
            result, flag = b - a, b >= a + (bug == "8xy7-borrow-on-equal")
        else:
            source = a if self.profile.shift_uses_vx != (bug == "shifts-disagree" and operation == 14) else b
            if operation == 6:
                result = source >> 1 | (source & 128 if bug == "shr-keeps-sign" else 0)
                flag = (result if bug == "shr-flag-from-result" else source) & 1
            else:
                result, flag = source << 1, source & 128 if bug == "shl-flag-is-128" else source >> 7
            if bug == "shift-writes-vy":
                v[y] = result % 256
        v[x] = result % 256
        if flag is not None and not (bug == "flag-before-result" and x == 15):
            v[15] = int(flag)

    def draw(self, x, y, rows):
        bug, v = self.bug, self.v
        if bug == "draw-clears-vf-first":
            v[15] = 0
        left, top = v[x] % 64, v[y] % 32
        if bug == "draw-wraps-registers":
            v[x], v[y] = left, top
        hidden = bug == "start-does-not-wrap" and (left, top) != (v[x], v[y])
        clips_across, clips_down = self.profile.clip, self.profile.clip != (bug == "edges-disagree")
        collided = False
        for row in range(0 if hidden else min(rows, 8 if bug == "sprite-at-most-8-rows" else 15)):
            collided &= bug != "collision-only-in-last-row"
            byte = self.memory[self.i + row]
            for bit in range(8):
                drawn = byte >> (bit if bug == "sprite-mirrored" else 7 - bit) & 1
                if not drawn and bug != "collision-on-unlit-bits":
                    continue
                if (clips_across and left + bit > 63) or (clips_down and top + row > 31):
                    continue
                pixel = (top + row) % 32, (left + bit) % 64
                collided |= pixel in self.lit
                if drawn and not (bug == "draw-with-or" and pixel in self.lit):
                    self.lit ^= {pixel}
        if collided or bug != "collision-never-cleared":
            v[15] = int(collided and bug != "no-collision")
        self.i += rows * (bug == "draw-moves-i")

    def miscellaneous(self, x, operation):
        bug, v, i = self.bug, self.v, self.i
        if operation == 0x55:
            count = x + 1 - (bug == "store-stops-short" and x > 0)
            self.memory[i : i + count] = bytes(v[:count])
        elif operation == 0x65:
            count = min(x + 1 + (bug == "load-runs-over"), 16)
            v[:count] = [self.memory[i + at] for at in range(count)]
        elif operation == 0x07:
            v[x] = self.delay
        elif operation == 0x0A and bug != "key-wait-returns":
            raise Stopped
        elif operation == 0x15 or (operation == 0x18 and bug == "sound-is-delay"):
            self.delay = v[x]
        elif operation == 0x1E:
            self.i = i & 0xF00 | (i + v[x]) % 256 if bug == "fx1e-stays-in-page" else i + v[x]
            v[15] *= bug != "fx1e-clears-vf"
        elif operation == 0x29:
            self.i = FONT + v[x] % 16 * (4 if bug == "glyphs-four-bytes" else 5)
        elif operation == 0x33:
            self.memory[i : i + 3] = bytes(map(int, f"{v[x]:03}"))[:: -1 if bug == "bcd-reversed" else 1]
            self.i += 3 * (bug == "bcd-moves-i")
        if operation in (0x55, 0x65):
            steps = {"plus_x_plus_1": x + 1, "plus_x": x, "unchanged": 0}
            step = steps[self.profile.index_after_load_store]
            if bug == "load-and-store-disagree" and operation == 0x55:
                step = 0 if step else x + 1
            self.i += x + 2 if bug == "i-moves-too-far" else step


def last_frame(rom, profile, frames, ticks, bug=None):
    frame = np.zeros((32, 64), bool)
    for pixel in Interpreter(rom, profile, bug).run(frames, ticks):
        frame[pixel] = True
    return frame
