package(default_visibility = ["//cli:__subpackages__"])

cc_library(
    name = "export_formats",
    srcs = ["export_formats.cc"],
    hdrs = ["export_formats.h"],
    deps = [
        "//cli:command",
        "//cli/io:age_keys",
        "//cli/io:der_keys",
        "//cli/io:text_forms",
        "//core/base:bytes",
        "//core/base:secret",
        "//core/base:status",
        "//core/envelopes",
        "//core/schemes:scheme",
        "//keystore:key_id",
        "//util:log",
        "@system//:absl",
    ],
)

cc_library(
    name = "keys",
    srcs = [
        "export.cc",
        "import.cc",
        "keygen.cc",
        "keys.cc",
        "list.cc",
        "protect.cc",
        "verify.cc",
    ],
    hdrs = ["commands.h"],
    deps = [
        ":export_formats",
        ":new_key",
        "//cli:command",
        "//cli/client:remote",
        "//cli/io:flags",
        "//cli/io:input",
        "//cli/io:json",
        "//cli/io:output",
        "//cli/io:table",
        "//cli/io:wrapping_keys",
        "//core/base:constant_time",
        "//core/base:hash",
        "//core/base:status",
        "//core/simd:isa",
        "//keystore:key_admin",
        "//keystore:key_directory",
        "//keystore:key_forms",
        "//keystore:versions",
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
