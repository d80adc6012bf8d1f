//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// These follow Hash, findCorners and sieve, operation for operation. Y14 is zero.

// WITH and WITH32 set dst to "src op constant".
#define WITH(op, constant, src, dst) VBROADCASTSD constant(R8), Y15; op Y15, src, dst
#define WITH32(op, constant, src, dst) VPBROADCASTD constant(R8), X15; op X15, src, dst

// WRAP is healpix.WrapRA.
#define WRAP(ra, spare) \
	VBROADCASTSD constants_turn(R8), Y15; VCMPPD $5, Y15, ra, spare; VORPD ra, spare, spare; VTESTPD spare, spare; JEQ wrapped; \
	VDIVPD Y15, ra, spare; VROUNDPD $1, spare, spare; VMULPD Y15, spare, spare; VSUBPD spare, ra, ra; \
	VCMPPD $1, Y15, ra, spare; VMAXPD Y14, ra, ra; VANDPD spare, ra, ra; \
wrapped:

// ZONE sets zone from a dec, which it replaces with the zone's perRA.
#define ZONE(dec, zone) \
	WITH(VADDPD, constants_quarter, dec, dec); WITH(VMULPD, constants_perDegree, dec, dec); \
	VCVTTPD2DQY dec, zone; VPMAXSD X14, zone, zone; WITH32(VPMINSD, constants_lastZone, zone, zone); \
	VPBROADCASTD constants_zones(R8), X13; VPSUBD zone, X13, X13; WITH32(VPADDD, constants_one, zone, X15); \
	VPMINSD X15, X13, X13; VCVTDQ2PD X13, dec; WITH(VMULPD, constants_perRA, dec, dec)

#define COLUMN(ra, perRA, column) VMULPD ra, perRA, Y13; VCVTTPD2DQY Y13, column

// HASH stores the hash of a bin.
#define HASH(zone, column, to) \
	WITH32(VPMULLD, constants_zoneFactor, zone, X13); WITH32(VPMULLD, constants_columnFactor, column, X15); VPADDD X15, X13, X13; \
	VPSRLD $15, X13, X15; VPXOR X15, X13, X13; WITH32(VPMULLD, constants_mixFactor, X13, X13); VMOVDQU X13, to

// func hashAVX2(dst []uint32, ra, dec []float64, c *constants)
TEXT ·hashAVX2(SB), NOSPLIT, $0-80
	MOVQ   dst_base+0(FP), DI
	MOVQ   ra_base+24(FP), SI
	MOVQ   ra_len+32(FP), CX
	MOVQ   dec_base+48(FP), DX
	MOVQ   c+72(FP), R8
	XORQ   AX, AX
	VXORPD Y14, Y14, Y14
	JMP    test

loop:
	VMOVUPD (SI)(AX*8), Y0
	VMOVUPD (DX)(AX*8), Y1
	WRAP(Y0, Y2)
	ZONE(Y1, X2)
	COLUMN(Y0, Y1, X3)
	HASH(X2, X3, (DI)(AX*4))
	ADDQ    $4, AX

test:
	CMPQ AX, CX
	JLT  loop
	VZEROUPPER
	RET

// func cornersAVX2(dst *corners, ra, dec []float64, c *constants)
TEXT ·cornersAVX2(SB), NOSPLIT, $0-64
	MOVQ   dst+0(FP), DI
	MOVQ   ra_base+8(FP), SI
	MOVQ   ra_len+16(FP), CX
	MOVQ   dec_base+32(FP), DX
	MOVQ   c+56(FP), R8
	XORQ   AX, AX
	VXORPD Y14, Y14, Y14
	JMP    test

loop:
	VMOVUPD (SI)(AX*8), Y0
	VMOVUPD (DX)(AX*8), Y1
	VCMPPD  $3, Y0, Y1, Y12 // the points that are not plain; first, the missing ones
	WRAP(Y0, Y2)

	// Y2 = halfWidth
	WITH(VANDPD, constants_magnitude, Y1, Y2)
	VBROADCASTSD constants_quarter(R8), Y3
	VSUBPD       Y2, Y3, Y2
	WITH(VMULPD, constants_radians, Y2, Y2)
	VMULPD       Y2, Y2, Y3
	VMULPD       Y2, Y3, Y3
	WITH(VMULPD, constants_sixth, Y3, Y3)
	VSUBPD       Y3, Y2, Y2
	VBROADCASTSD constants_stretched(R8), Y3
	VDIVPD       Y2, Y3, Y2
	VBROADCASTSD constants_widest(R8), Y15
	VCMPPD       $1, Y2, Y15, Y3
	VORPD        Y3, Y12, Y12

	VSUBPD       Y2, Y0, Y3 // west
	VADDPD       Y2, Y0, Y4 // east
	VCMPPD       $1, Y14, Y3, Y2
	VORPD        Y2, Y12, Y12
	VBROADCASTSD constants_turn(R8), Y15
	VCMPPD       $2, Y4, Y15, Y2
	VORPD        Y2, Y12, Y12

	WITH(VSUBPD, constants_reach, Y1, Y0)
	VADDPD Y15, Y1, Y1
	ZONE(Y0, X5) // south
	ZONE(Y1, X6) // north
	COLUMN(Y3, Y0, X7)
	COLUMN(Y4, Y0, X8)
	COLUMN(Y3, Y1, X9)
	COLUMN(Y4, Y1, X10)
	HASH(X5, X7, corners_sw(DI)(AX*4))
	HASH(X5, X8, corners_se(DI)(AX*4))
	HASH(X6, X9, corners_nw(DI)(AX*4))
	HASH(X6, X10, corners_ne(DI)(AX*4))

	VPSUBD       X5, X6, X6
	VPSUBD       X7, X8, X8
	VPSUBD       X9, X10, X10
	VPOR         X6, X8, X0
	VPOR         X10, X0, X0
	WITH32(VPCMPGTD, constants_one, X0, X0)
	VEXTRACTF128 $1, Y12, X1
	VSHUFPS      $0x88, X1, X12, X1
	VPOR         X1, X0, X0
	VPADDD       X15, X8, X8
	VPADDD       X15, X10, X10
	VPMULLD      X6, X10, X10
	VPADDD       X8, X10, X10
	VPANDN       X10, X0, X10
	VMOVDQU      X8, corners_southern(DI)(AX*4)
	VMOVDQU      X10, corners_distinct(DI)(AX*4)
	ADDQ         $4, AX

test:
	CMPQ AX, CX
	JLT  loop
	VZEROUPPER
	RET

// func sieveAVX2(hashes, words []uint32, shift int)
TEXT ·sieveAVX2(SB), NOSPLIT, $0-56
	MOVQ         hashes_base+0(FP), SI
	MOVQ         hashes_len+8(FP), CX
	MOVQ         words_base+24(FP), DI
	VMOVQ        shift+48(FP), X10
	MOVL         $const_bitsFactor, AX
	VMOVD        AX, X11
	VPBROADCASTD X11, Y11
	VPCMPEQD     Y12, Y12, Y12
	VPSRLD       $27, Y12, Y13 // 31
	VPSRLD       $31, Y12, Y12 // 1
	XORQ         AX, AX
	JMP          test

loop:
	VMOVDQU    (SI)(AX*4), Y0
	VPSRLD     X10, Y0, Y1
	VPCMPEQD   Y2, Y2, Y2
	VPXOR      Y3, Y3, Y3
	VPGATHERDD Y2, (DI)(Y1*4), Y3
	VPMULLD    Y11, Y0, Y0
	VPSRLD     $27, Y0, Y1
	VPSRLD     $22, Y0, Y0
	VPAND      Y13, Y0, Y0
	VPSLLVD    Y1, Y12, Y1
	VPSLLVD    Y0, Y12, Y0
	VPOR       Y0, Y1, Y0
	VPANDN     Y0, Y3, Y0
	VMOVDQU    Y0, (SI)(AX*4)
	ADDQ       $8, AX

test:
	CMPQ AX, CX
	JLT  loop
	VZEROUPPER
	RET

// func prefetch(words []uint32, shift int, hashes []uint32)
TEXT ·prefetch(SB), NOSPLIT, $0-56
	MOVQ words_base+0(FP), DI
	MOVQ shift+24(FP), CX
	MOVQ hashes_base+32(FP), SI
	MOVQ hashes_len+40(FP), DX
	XORQ AX, AX
	JMP  test

loop:
	MOVL       (SI)(AX*4), BX
	SHRL       CX, BX
	PREFETCHT0 (DI)(BX*4)
	INCQ       AX

test:
	CMPQ AX, DX
	JLT  loop
	RET
