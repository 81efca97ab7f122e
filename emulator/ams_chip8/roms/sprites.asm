; Drawing and collisions, away from the edges, so that every profile draws the same.
; The right-hand column shows VF after each draw.
        ld   vd, 54
        ld   ve, 0
        ld   i, tall
        ld   v2, 56             ; the screen is cleared, to its last row and column
        ld   v3, 17
        drw  v2, v3, 15
        drw  ve, ve, 15
        cls

        ld   v2, 3              ; all fifteen rows, off the byte boundary
        ld   v3, 1
        ld   vf, 0x55
        drw  v2, v3, 15
        call flag
        ld   v2, 13             ; twice from one I, and the second erases the first
        drw  v2, v3, 4
        drw  v2, v3, 4
        call flag

        ld   v2, 24             ; one pixel collides, in the first of three rows and in the second byte
        ld   i, dot
        drw  v2, v3, 1
        ld   v2, 19
        ld   i, bars
        drw  v2, v3, 3
        call flag
        ld   v3, 3              ; a sprite's unlit pixels neither collide nor erase
        ld   i, gaps
        drw  v2, v3, 1
        call flag

        ld   v2, 64 + 30        ; the starting position wraps, whether or not sprites do
        ld   v3, 32 + 8
        drw  v2, v3, 5
        ld   v0, v2             ; and the registers keep their values
        call show
        ld   v0, v3
        call show
        ld   v2, 192 + 40
        ld   v3, 224 + 20
        drw  v2, v3, 5
        ld   vf, 21             ; VF is a coordinate before it is the flag
        drw  vf, vf, 5
        call flag
end:    jp   end

flag:   ld   v0, vf
show:   ld   i, cell
        ld   [i], v0
        ld   i, cell
        drw  vd, ve, 1
        add  ve, 2
        ld   i, tall
        ret

cell:   db   0
dot:    db   0b10000000
bars:   db   0b11111111, 0b00000000, 0b10101010
gaps:   db   0b01010100
tall:   db   0xF1, 0x83, 0xE7, 0x8F, 0x9F, 0x01, 0xC0, 0x60, 0x30, 0x18, 0x0C, 0x06, 0x03, 0xFE, 0xB5
