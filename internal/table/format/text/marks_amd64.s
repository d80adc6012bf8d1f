//go:build !purego

#include "textflag.h"

// MASK sets the bits of r where the 32 bytes at offset are one of Y0, Y1 and Y2.
#define MASK(offset, r) \
	VMOVDQU   offset(SI)(DX*1), Y3; \
	VPCMPEQB  Y0, Y3, Y4;           \
	VPCMPEQB  Y1, Y3, Y5;           \
	VPCMPEQB  Y2, Y3, Y3;           \
	VPOR      Y4, Y5, Y4;           \
	VPOR      Y3, Y4, Y3;           \
	VPMOVMSKB Y3, r

// TAKE stores the place of the lowest bit of AX, and clears that bit.
#define TAKE(offset) \
	TZCNTQ AX, BX;         \
	ADDL   DX, BX;         \
	MOVL   BX, offset(R8); \
	BLSRQ  AX, AX

// func findMarksAVX2(marks []uint32, text []byte, delimiter, newline byte) int
TEXT ·findMarksAVX2(SB), NOSPLIT, $0-64
	MOVQ         marks_base+0(FP), DI
	MOVQ         text_base+24(FP), SI
	MOVQ         text_len+32(FP), CX
	MOVBLZX      delimiter+48(FP), AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0
	MOVBLZX      newline+49(FP), AX
	VMOVD        AX, X1
	VPBROADCASTB X1, Y1
	MOVL         $0x22, AX
	VMOVD        AX, X2
	VPBROADCASTB X2, Y2
	XORL         DX, DX
	XORL         R9, R9

block:
	CMPQ    DX, CX
	JGE     done
	MASK(0, AX)
	MASK(32, BX)
	SHLQ    $32, BX
	ORQ     BX, AX
	LEAQ    (DI)(R9*4), R8
	POPCNTQ AX, BX
	ADDQ    BX, R9

// Eight at a time, so that the branch is predictable; the next block overwrites the excess.
eight:
	TAKE(0)
	TAKE(4)
	TAKE(8)
	TAKE(12)
	TAKE(16)
	TAKE(20)
	TAKE(24)
	TAKE(28)
	LEAQ 32(R8), R8
	JNZ  eight
	ADDQ $64, DX
	JMP  block

done:
	VZEROUPPER
	MOVQ R9, ret+56(FP)
	RET
