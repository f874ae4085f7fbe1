mod loading;
mod watching;
