package(default_visibility = ["//server:__subpackages__"])

cc_library(
    name = "acceptor",
    srcs = [
        "acceptor.cc",
        "address.cc",
    ],
    hdrs = [
        "acceptor.h",
        "address.h",
    ],
    deps = [
        "//util:files",
        "//util:log",
        "@system//:absl",
    ],
)

cc_library(
    name = "tls_files",
    srcs = ["tls_files.cc"],
    hdrs = ["tls_files.h"],
    linkopts = ["-lssl"],
    deps = [
        "//core/base:secret",
        "//core/base:status",
        "//util:files",
        "@system//:absl",
        "@system//:crypto",
    ],
)

cc_library(
    name = "rpc",
    srcs = [
        "convert.h",
        "identity.cc",
        "listeners.cc",
        "service.cc",
        "service.h",
        "stream.cc",
        "stream.h",
        "tls_credentials.cc",
        "tls_credentials.h",
    ],
    hdrs = [
        "identity.h",
        "listeners.h",
    ],
    linkopts = ["-Wl,--push-state,--no-as-needed,-lgrpc++_reflection,--pop-state"],
    deps = [
        ":acceptor",
        ":tls_files",
        "//core/base:status",
        "//proto:health_messages",
        "//proto:kem",
        "//server/calls",
        "//server/calls:messages",
        "//util:log",
        "@system//:absl",
        "@system//:grpc",
    ],
)
