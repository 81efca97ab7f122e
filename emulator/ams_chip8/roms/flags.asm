; Arithmetic and its flag. Each pair of operands fills one column, with two rows for each case: V0, then VF.
; Every profile draws the same: shifts name one register twice, and VF is set again after OR, AND and XOR.
        ld   vc, 0              ; the pair
        ld   vd, 0              ; the column
pair:   ld   i, pairs
        add  i, vc
        ld   v1, [i]
        ld   va, v0
        ld   vb, v1
        ld   ve, 0              ; the row
        ld   vf, 0x55

        add  v0, vb
        call show
        sub  v0, vb
        call show
        subn v0, vb
        call show
        shr  v0, v0
        call show
        shl  v0, v0
        call show
        add  v0, 0x81           ; no flag, even on a carry
        call show
        ld   v0, vb
        call show
        ld   v2, va
        or   v0, vb
        and  v2, vb
        ld   vf, v2
        call show
        xor  v0, vb
        ld   vf, vb             ; VY is as it was
        call show

        ld   vf, vb             ; VF is an operand before it is the flag
        add  v0, vf
        call show
        ld   vf, vb
        sub  v0, vf
        call show
        ld   vf, va             ; as the destination, VF ends up holding the flag
        add  vf, vb
        call show
        ld   vf, va
        sub  vf, vb
        call show
        ld   vf, va
        subn vf, vb
        call show
        ld   vf, va
        shr  vf, vf
        ld   v0, vf
        ld   vf, va
        shl  vf, vf
        call show

        add  vc, 2
        add  vd, 8
        se   vd, 64
        jp   pair
end:    jp   end

; Draw V0 and VF, then make ready for the next case.
show:   ld   v1, vf
        ld   i, cell
        ld   [i], v1
        ld   i, cell
        drw  vd, ve, 2
        add  ve, 2
        ld   v0, va
        ld   vf, 0x55
        ret

cell:   db   0, 0
pairs:  db   0, 0,  255, 1,  128, 127,  16, 16,  15, 241,  53, 198,  201, 77,  254, 255
