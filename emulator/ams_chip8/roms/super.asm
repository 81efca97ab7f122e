; SUPER-CHIP, in high resolution, where its interpreters agree: big sprites, scrolling and the flag registers.
        high
        ld   i, big
        ld   v2, 55             ; across the middle of the screen
        ld   v3, 2
        drw  v2, v3, 0
        scd  3
        ld   v2, 100
        ld   v3, 40
        drw  v2, v3, 0
        scr
        scr
        ld   v2, 62
        drw  v2, v3, 7
        scl

        ld   v7, [i]            ; eight registers, through the flag registers and back
        ld   r, v7
        ld   i, copy
        ld   v7, [i]
        ld   v7, r
        ld   i, copy
        ld   [i], v7
        ld   i, copy
        ld   v2, 128 + 8        ; the starting position wraps at the larger size
        ld   v3, 64 + 44
        drw  v2, v3, 8
end:    jp   end

copy:   db   0, 0, 0, 0, 0, 0, 0, 0
big:    db   0xFF, 0xFE, 0x80, 0x03, 0xBF, 0x05, 0xA0, 0x09, 0xA0, 0x11, 0xBC, 0x21, 0xA0, 0x41, 0xA0, 0x81
        db   0x81, 0x01, 0x82, 0x01, 0x84, 0x3D, 0x88, 0x25, 0x90, 0x25, 0xA0, 0x3D, 0xC0, 0x01, 0x7F, 0xFF
