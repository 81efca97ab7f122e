; Every instruction that a quirk touches, in one frame. Each of the 96 profiles draws its own picture,
; and an interpreter that applies a quirk to only some of its instructions draws none of them.
        ld   vd, 20
        ld   ve, 6

; Both shifts, on operands whose end bits differ.
        ld   v0, 0x81
        ld   v2, 0x3C
        shr  v0, v2
        call both
        ld   v0, 0x81
        shl  v0, v2
        call both
        ld   v0, v2             ; VY is as it was
        call show

; All three logical operations.
        ld   vf, 0x55
        or   v0, v2
        call flag
        ld   vf, 0x55
        and  v0, v2
        call flag
        ld   vf, 0x55
        xor  v0, v2
        call flag

; Where a load of three registers leaves I, and where a store of them does.
        ld   i, steps
        ld   v2, [i]
        ld   v0, [i]
        call show
        ld   i, steps
        ld   v2, [i]
        ld   i, steps
        ld   [i], v2
        ld   v0, [i]
        call show

; The computed jump. The table is on page 2, so the other reading adds V2.
        ld   v0, 0
        ld   v2, 4
        jp   v0, table
table:  ld   v0, 0xF0
        jp   jumped
        ld   v0, 0x0F
jumped: call show

; A sprite over the corner crosses both edges. It hits the dot only if it wraps.
        ld   v2, 1
        ld   i, solid
        drw  v2, v2, 1
        ld   v2, 60
        ld   v3, 29
        drw  v2, v3, 6
        call flag

; Twelve draws take twelve frames with the display wait, and at most three without it.
        ld   v3, 20
        ld   i, empty
        ld   dt, v3
        drw  v3, v3, 1
        drw  v3, v3, 1
        drw  v3, v3, 1
        drw  v3, v3, 1
        call four
        call four
        ld   v2, dt
        ld   v3, 14
        sub  v2, v3
        call flag
end:    jp   end

four:   drw  v3, v3, 1
        drw  v3, v3, 1
        drw  v3, v3, 1
        drw  v3, v3, 1
        ret

both:   ld   v3, vf
        call show
        ld   vf, v3
flag:   ld   v0, vf
show:   ld   i, cell
        ld   [i], v0
        ld   i, cell
        drw  vd, ve, 1
        add  ve, 1
        ret

cell:   db   0
empty:  db   0
steps:  db   0x80, 0xC0, 0xE0, 0xF0, 0xF8
solid:  db   0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF
