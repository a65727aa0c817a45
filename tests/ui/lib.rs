//! Empty: trybuild passes the `linalg` feature on to shapegrad only through a library target.
