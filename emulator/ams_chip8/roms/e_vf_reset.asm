; ROM E, substitution. A draw overwrites VF, so VF chooses the glyph: a 0 if OR cleared it, an 8 if not.
        ld   vf, 8
        or   v0, v1
        ld   f, vf
        ld   v1, 4
        ld   v2, 0
        drw  v1, v2, 5
end:    jp   end
