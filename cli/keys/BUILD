package(default_visibility = ["//cli:__subpackages__"])

cc_library(
    name = "keys",
    srcs = [
        "export.cc",
        "import.cc",
        "keygen.cc",
        "keys.cc",
    ],
    hdrs = ["commands.h"],
    deps = [
        ":new_key",
        "//cli:command",
        "//cli/io:flags",
        "//cli/io:input",
        "//cli/io:output",
        "//cli/io:table",
        "//core/base:status",
        "//core/simd:isa",
        "//keystore:key_admin",
        "//keystore:key_directory",
        "//keystore:key_forms",
        "@system//:absl",
    ],
)

cc_library(
    name = "new_key",
    srcs = ["new_key.cc"],
    hdrs = ["new_key.h"],
    deps = [
        "//cli:command",
        "//cli/io:flags",
        "//cli/io:input",
        "//cli/io:output",
        "//core/base:status",
        "//core/schemes:scheme",
        "//core/simd:isa",
        "//keystore:key_admin",
        "//keystore:key_directory",
        "@system//:absl",
    ],
)
