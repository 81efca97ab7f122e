; Skips, calls, memory, timers, keys and random numbers. Each result is one row of eight pixels.
; Every profile draws the same, at any speed from 7 instructions a frame.

; All sixteen registers go to memory and back. The first column shows what was stored.
        ld   i, sample
        ld   vf, [i]
        ld   i, copy
        ld   [i], vf
        ld   vd, 0              ; the column
        ld   ve, 0              ; the row
        ld   i, copy
        drw  vd, ve, 15
        ld   ve, 16
        ld   i, copy + 15
        ld   v0, [i]
        call show
        ld   v2, 0x99           ; a load and a store both stop at VX
        ld   i, sample + 4
        ld   v1, [i]
        ld   i, copy
        ld   [i], v1
        ld   v0, v2
        call show
        ld   i, copy + 2
        ld   v0, [i]
        call show

; Skips, on operands that are less, equal and greater. A bit is set for each instruction that is not skipped.
        ld   v3, 0x7F
        ld   v4, 0x80
skips:  ld   v0, 0
        se   v3, 0x80
        add  v0, 1
        sne  v3, 0x80
        add  v0, 2
        se   v3, v4
        add  v0, 4
        sne  v3, v4
        add  v0, 8
        call show
        add  v3, 1
        se   v3, 0x82
        jp   skips

; Calls twelve deep, which is all that the VIP has room for.
        ld   v0, 0
        ld   v3, 12
        call deeper
        call show

; A computed jump across a page and to an odd address, with the same offset in each register that it might add.
        ld   v0, 0xF0
        ld   v1, 0xF0
        ld   v2, 0xF0
        jp   v0, landing - 0xF0
        jp   end
        db   0
landing: ld  v0, 0x3C
        call show

; Adding to I carries into the next page, and leaves VF alone.
        ld   i, sample - 0xFA
        ld   v3, 0xFF
        ld   vf, 0x55
        add  i, v3
        ld   v0, [i]
        ld   v3, vf
        call show
        ld   v0, v3
        call show

; Decimal digits, the second column.
        ld   vd, 9
        ld   ve, 0
        ld   v3, 255
        call digits
        ld   v3, 7
        call digits
        ld   v3, 109
        call digits
        ld   v3, 40
        call digits

; The glyphs 0 and 8, which the usual fonts agree on.
        ld   vd, 18
        ld   ve, 0
        ld   v3, 0
        ld   f, v3
        drw  vd, ve, 5
        ld   ve, 6
        ld   v3, 8
        ld   f, v3
        drw  vd, ve, 5

; Over 100 random numbers, each bit of the mask is seen both set and clear, and no other bit is.
        ld   vd, 27
        ld   ve, 0
        ld   v0, 0
        ld   v2, 0xFF
        ld   v3, 100
random: rnd  v4, 0xDA
        or   v0, v4
        and  v2, v4
        add  v3, -1
        se   v3, 0
        jp   random
        call show
        ld   v0, v2
        call show

; The delay timer passes through each of ten values, and the sound timer does not disturb it.
        ld   v0, 0
        ld   v2, 10
        ld   v3, 3
        ld   dt, v2
        ld   st, v3
poll:   ld   v3, dt
        sne  v3, v2
        jp   poll
        add  v0, 1
        ld   v2, v3
        se   v3, 0
        jp   poll
        call show
        ld   v3, 40             ; it stays at zero
idle:   add  v3, -1
        se   v3, 0
        jp   idle
        ld   v0, dt
        add  v0, 0x81
        call show

; No key is held, so the wait for one never ends and the last row is never drawn.
        ld   v0, 0x80
        ld   v3, 5
        skp  v3
        add  v0, 1
        sknp v3
        add  v0, 2
        call show
        ld   v3, k
        call show
end:    jp   end

deeper: add  v0, 1
        add  v3, -1
        se   v3, 0
        call deeper
        add  v0, 16
        ret

digits: ld   i, copy
        ld   b, v3
        drw  vd, ve, 3          ; I has not moved
        add  ve, 4
        ret

show:   ld   i, cell
        ld   [i], v0
        ld   i, cell
        drw  vd, ve, 1
        add  ve, 1
        ret

cell:   db   0
copy:   db   9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9
sample: db   0x81, 0x42, 0x24, 0x18, 0xF0, 0x0F, 0xAA, 0x55, 0xC3, 0x3C, 0xE7, 0x7E, 0x01, 0x80, 0xDB, 0xBD
