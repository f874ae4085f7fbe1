mod detail;
mod elimination;
mod families;
mod frame;
mod look;
mod support;
