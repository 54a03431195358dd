/* x86-64 assembly with AVX2, for the System V ABI; the contract is gimli_kernel in kernels.h.
   The layout is that of avx2.c. Scheduling it by hand keeps all eight states in registers:
   ymm0-3 are row x of the four pairs, ymm4-7 row y, ymm8-11 row z, ymm12-14 scratch. */
#if defined(__x86_64__) && defined(__ELF__)

#define STATES %rdi
#define GROUPS %rsi
#define FIRST %edx
#define STOP %r8d
#define ROUND %eax
#define ROTL_24 %ymm15

.macro SP_BOX x, y, z
    vpshufb ROTL_24, \x, %ymm12         /* x <<< 24 */
    vpsrld  $23, \y, %ymm13
    vpslld  $9, \y, \y
    vpor    \y, %ymm13, %ymm13          /* y <<< 9 */

    vpand   %ymm13, %ymm12, \x
    vpxor   %ymm13, \z, %ymm14
    vpslld  $3, \x, \x
    vpxor   %ymm14, \x, \x              /* z ^ y ^ (x & y) << 3 */

    vpor    \z, %ymm12, \y
    vpxor   %ymm13, %ymm12, %ymm14
    vpaddd  \y, \y, \y
    vpxor   %ymm14, \y, \y              /* y ^ x ^ (x | z) << 1 */

    vpand   \z, %ymm13, %ymm13
    vpaddd  \z, \z, \z
    vpslld  $2, %ymm13, %ymm13
    vpxor   %ymm12, \z, \z
    vpxor   %ymm13, \z, \z              /* x ^ z << 1 ^ (y & z) << 2 */
.endm

.macro LOAD register, offset
    vmovdqu      \offset(STATES), %xmm\register
    vinserti128  $1, 48+\offset(STATES), %ymm\register, %ymm\register
.endm

.macro STORE register, offset
    vmovdqu      %xmm\register, \offset(STATES)
    vextracti128 $1, %ymm\register, 48+\offset(STATES)
.endm

.macro PAIR move, x, y, z, offset
    \move \x, \offset
    \move \y, \offset+16
    \move \z, \offset+32
.endm

.macro EACH_ROW move
    PAIR \move, 0, 4, 8, 0
    PAIR \move, 1, 5, 9, 96
    PAIR \move, 2, 6, 10, 192
    PAIR \move, 3, 7, 11, 288
.endm

    .text
    .globl gimli_assembly
    .type gimli_assembly, @function
    .p2align 5
gimli_assembly:
    test    GROUPS, GROUPS
    jz      .Ldone
    test    %ecx, %ecx
    jz      .Ldone
    mov     FIRST, STOP
    sub     %ecx, STOP
    vbroadcasti128 .Lrotl_24(%rip), ROTL_24

.Lgroup:
    EACH_ROW LOAD
    /* No register is free to load the next group early, so at least have it in the cache. */
.irp line, 384, 448, 512, 576, 640, 704
    prefetcht0 \line(STATES)
.endr
    mov     FIRST, ROUND

    .p2align 5
.Lround:
    SP_BOX  %ymm0, %ymm4, %ymm8
    SP_BOX  %ymm1, %ymm5, %ymm9
    SP_BOX  %ymm2, %ymm6, %ymm10
    SP_BOX  %ymm3, %ymm7, %ymm11
    test    $1, ROUND
    jnz     .Lnext
    test    $2, ROUND
    jnz     .Lbig_swap

    mov     ROUND, %ecx
    xor     $0x9e377900, %ecx
    vmovd   %ecx, %xmm12
    vinserti128 $1, %xmm12, %ymm12, %ymm12
.irp x, %ymm0, %ymm1, %ymm2, %ymm3
    vpshufd $0xb1, \x, \x
    vpxor   %ymm12, \x, \x
.endr
    jmp     .Lnext

.Lbig_swap:
.irp x, %ymm0, %ymm1, %ymm2, %ymm3
    vpshufd $0x4e, \x, \x
.endr

.Lnext:
    dec     ROUND
    cmp     STOP, ROUND
    jne     .Lround

    EACH_ROW STORE
    add     $384, STATES
    dec     GROUPS
    jnz     .Lgroup
    vzeroupper
.Ldone:
    ret
    .size gimli_assembly, . - gimli_assembly

    .section .rodata
    .p2align 4
.Lrotl_24:
    .long 0x00030201, 0x04070605, 0x080b0a09, 0x0c0f0e0d

#endif

#if defined(__ELF__)
    .section .note.GNU-stack, "", %progbits
#endif
