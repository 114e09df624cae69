# Holds a user's R method. Users' labels arrive as character vectors, never as code.
own <- new.env()

load_method <- function(file, source) {
  fault <- tryCatch(
    {
      eval(parse(text = source, srcfile = file, encoding = "UTF-8"), own)
      if (is.function(own$test)) "" else "it defines no function test(log, pool)."
    },
    error = conditionMessage
  )
  list(fault = fault)
}

# A column of text arrives as its distinct labels and each row's place among them.
as_data_frame <- function(columns) {
  list2DF(lapply(columns, function(column) if (is.list(column)) column$labels[column$places] else column))
}

run_method <- function(log, pool, seed) {
  log <- as_data_frame(log)
  log$focal <- as.logical(log$focal)
  set.seed(seed)
  tryCatch(
    {
      table <- as.data.frame(own$test(log, as_data_frame(pool)))
      numbers <- lapply(table[intersect(c("p", "estimate", "se"), names(table))], function(column) {
        if (!is.numeric(column) && !is.logical(column)) stop("p, estimate and se must be numbers")
        replace(as.numeric(column), is.na(column), NaN)
      })
      c(numbers, if ("item" %in% names(table)) list(item = paste(table[["item"]])))
    },
    error = function(e) list(fault = conditionMessage(e))
  )
}
