// Early returns for absl::Status and absl::StatusOr.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <utility>

#define RETURN_IF_ERROR(expression)                                         \
  do {                                                                      \
    if (absl::Status failure = (expression); !failure.ok()) return failure; \
  } while (false)

// ASSIGN_OR_RETURN(const Bytes key, ReadKey());
#define ASSIGN_OR_RETURN(target, expression) \
  PQBATCH_ASSIGN_OR_RETURN(PQBATCH_JOIN(status_or_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `result` is a name and `target` a declaration.
#define PQBATCH_ASSIGN_OR_RETURN(result, target, expression) \
  auto result = (expression);                                \
  if (!result.ok()) return result.status();                  \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define PQBATCH_JOIN(a, b) PQBATCH_JOIN_TOKENS(a, b)
#define PQBATCH_JOIN_TOKENS(a, b) a##b
