; ROM A, relocation. A shift chooses the column of a 0: 8 if it reads VY, 4 if it reads VX.
        ld   v0, 8
        ld   v1, 16
        shr  v0, v1
        ld   v2, 0
        ld   f, v2
        ld   v3, 0
        drw  v0, v3, 5
end:    jp   end
