# shellcheck shell=bash
# The compilers and emulators that bundles are tried with.
# shellcheck disable=SC2034 # the scripts that source this file use its variables

BOARD_PACKAGES=(clang-14 gcc-arm-none-eabi picolibc-arm-none-eabi qemu-system-arm)
EXPORT_PACKAGES=(
    "${BOARD_PACKAGES[@]}" llvm-14 qemu-user
    gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-arm-linux-gnueabihf libc6-dev-armhf-cross
)
TOOLCHAINS=(host host-quick m55-clang m55-gcc m4-gcc m4-clang aarch64 armv7 aarch64-clang armv7-clang)
WARNINGS=(-std=c99 -Wall -Wextra -pedantic -Wshadow -Werror)

# use_board PROCESSOR COMPILER: picolibc brings the start-up code, and files through semihosting.
use_board() {
    local core=(-mcpu=cortex-m55) board=mps3-an547 flash=512K ram=0x60000000 ram_size=64M
    if [[ $1 == m4 ]]; then
        core=(-mcpu=cortex-m4 -mfpu=fpv4-sp-d16) board=mps2-an386 flash=4M
        ram=0x21000000 ram_size=16M
    fi
    core+=(-mthumb -mfloat-abi=hard)
    COMPILE=(arm-none-eabi-gcc "${core[@]}" --specs=picolibc.specs)
    LINK=(
        "${COMPILE[@]}" --oslib=semihost --crt0=semihost "-Wl,-z,noexecstack"
        "-Wl,--defsym=__flash=0,--defsym=__flash_size=$flash,--defsym=__stack_size=64K"
        "-Wl,--defsym=__ram=$ram,--defsym=__ram_size=$ram_size"
    )
    [[ $2 == gcc ]] || COMPILE=(
        "${CLANG:-clang-14}" --target=arm-none-eabi "${core[@]}" -fshort-enums
        -isystem /usr/lib/picolibc/arm-none-eabi/include
    )
    EMULATE=(
        qemu-system-arm -M "$board" -display none -monitor none -serial none -nic none
        -chardev "stdio,id=console" -semihosting-config "enable=on,target=native,chardev=console"
        -icount shift=5 -kernel
    )
}

# use_toolchain NAME: sets the commands COMPILE, LINK and EMULATE, and the default LEVEL.
use_toolchain() {
    LEVEL=-O2
    case $1 in
    m55-clang | m55-gcc | m4-clang | m4-gcc)
        use_board "${1%-*}" "${1#*-}"
        return
        ;;
    aarch64-clang | armv7-clang)
        use_toolchain "${1%-*}"
        COMPILE=("${CLANG:-clang-14}" "--target=${COMPILE[0]%-gcc}")
        [[ $1 == aarch64-clang ]] || COMPILE+=(-mfpu=neon)
        return
        ;;
    host-quick)
        # Each kernel is compiled once, rather than once for each layer and place of use.
        use_toolchain host
        COMPILE+=(-Dalways_inline=unused) LEVEL=-O0
        ;;
    host) COMPILE=(cc -fsanitize=undefined -fno-sanitize-recover=all) EMULATE=() ;;
    aarch64) COMPILE=(aarch64-linux-gnu-gcc -static) EMULATE=(qemu-aarch64 -cpu cortex-a53) ;;
    armv7) COMPILE=(arm-linux-gnueabihf-gcc -mfpu=neon -static) EMULATE=(qemu-arm -cpu cortex-a9) ;;
    *)
        echo "$0: '$1' is none of the toolchains: ${TOOLCHAINS[*]}" >&2
        exit 2
        ;;
    esac
    LINK=("${COMPILE[@]}")
}
